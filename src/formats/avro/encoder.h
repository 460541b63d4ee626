#pragma once

#include <string>
#include <vector>

#include "base/json/node.h"
#include "formats/avro/schema.h"
#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::avro {

/// Appends `value` in Avro's binary encoding, as `schema::Codec::encode` describes. A refusal
/// leaves `out` and `warnings` as they were.
Result<> encode(const AvroType& type, json::Node value, std::string& out,
                schema::Warnings& warnings);

/// The members of `value` that the schema has no field for, up to the first other fault.
std::vector<schema::UnknownMember> unknown_members_in(const AvroType& type, json::Node value);

}  // namespace sluice::avro
