#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "base/core/bytes.h"
#include "formats/avro/schema.h"

namespace sluice::avro {

/// Nulls and records take no bytes, so a few bytes can stand for any amount of text. The weight of
/// what they stand for may come to this much.
constexpr std::uint64_t allowance(std::size_t size) { return 8 * mib + 128 * size; }

/// Sets the `weight` and `depth` of all of a schema's types, in linear time.
void measure(std::deque<AvroType>& types);

}  // namespace sluice::avro
