#pragma once

#include <cstddef>

#include "base/core/bytes.h"

namespace sluice::wire {

/// Java's snappy framing: this header, then blocks that each follow a four-byte length. The header
/// is a magic number and two version numbers.
inline constexpr Bytes xerial_header("\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16);
inline constexpr Bytes xerial_magic = xerial_header.substr(0, 8);
inline constexpr std::size_t xerial_block_size = 32 * kib;

}  // namespace sluice::wire
