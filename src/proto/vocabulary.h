#pragma once

#include <optional>
#include <vector>

#include "codec/codec.h"
#include "proto/plan.h"

namespace sluice::proto {

/// What decoding any of `types` can write. Nothing when that includes a `FieldMask`, whose text is
/// neither in the bytes nor from a short list.
std::optional<codec::Vocabulary> vocabulary_of(const Plan& plan, std::vector<const Message*> types);

}  // namespace sluice::proto
