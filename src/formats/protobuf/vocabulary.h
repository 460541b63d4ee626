#pragma once

#include <optional>
#include <vector>

#include "formats/protobuf/plan.h"
#include "formats/schema/codec.h"

namespace sluice::protobuf {

/// What decoding any of `types` can write. Nothing when that includes a `FieldMask`, whose text is
/// neither in the bytes nor from a short list.
std::optional<schema::Vocabulary> vocabulary_of(const ProtoPlan& plan,
                                                std::vector<const ProtoMessage*> types);

}  // namespace sluice::protobuf
