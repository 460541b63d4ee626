#pragma once

#include <memory>

#include "codec/codec.h"
#include "json/projection.h"
#include "proto/plan.h"

namespace sluice::proto {

/// Reads bare messages of `type`. Without one, message indexes come first and choose it.
std::unique_ptr<codec::Decoder> make_decoder(std::shared_ptr<const Plan> plan, const Message* type,
                                             const json::Projection& projection);

}  // namespace sluice::proto
