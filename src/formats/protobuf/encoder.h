#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json/node.h"
#include "formats/protobuf/plan.h"
#include "formats/schema/codec.h"
#include "formats/schema/document.h"
#include "sluice/result.h"

namespace sluice::protobuf {

/// Appends `value` as a message of `type`, which is one of `plan`'s. After a refusal, `out` may
/// have gained a part of it.
Result<> encode_message(const ProtoPlan& plan, const ProtoMessage& type, json::Node value,
                        std::string& out);

/// The members of `value` that the schema has no field for, up to the first other fault.
std::vector<schema::UnknownMember> unknown_members_in(const ProtoPlan& plan,
                                                      const ProtoMessage& type, json::Node value);

/// The bits that are stored for `value` in a field of a number, Boolean or enum type.
Result<std::uint64_t> stored_bits(const ProtoField& field, json::Node value,
                                  const schema::DocumentPath& place);

}  // namespace sluice::protobuf
