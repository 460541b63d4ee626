#pragma once

#include <cstdint>

#include "codec/place.h"
#include "json/node.h"
#include "proto/plan.h"
#include "sluice/result.h"

namespace sluice::proto {

/// The bits that are stored for `value` in a field of a number, Boolean or enum type.
Result<std::uint64_t> stored_bits(const Field& field, json::Node value, const codec::Place& place);

}  // namespace sluice::proto
