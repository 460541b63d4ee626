#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "base/core/bytes.h"
#include "formats/avro/schema.h"

namespace sluice::avro {

/// The most `AvroType::weight` that `size` bytes may decode to. Nulls and records take no bytes, so
/// without a limit a few bytes could stand for any amount of text.
constexpr std::uint64_t allowance(std::size_t size) { return 8 * mib + 128 * size; }

/// Sets the `weight` and `depth` of all of a schema's types, in linear time.
void measure(std::deque<AvroType>& types);

}  // namespace sluice::avro
