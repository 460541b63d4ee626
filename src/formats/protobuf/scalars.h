#pragma once

#include <cstdint>

#include "base/json/node.h"
#include "formats/protobuf/plan.h"
#include "formats/schema/document_path.h"
#include "sluice/result.h"

namespace sluice::protobuf {

/// The bits that are stored for `value` in a field of a number, Boolean or enum type.
Result<std::uint64_t> stored_bits(const ProtoField& field, json::Node value,
                                  const schema::DocumentPath& place);

}  // namespace sluice::protobuf
