#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// What a worker and its parent say over the worker's descriptor 0.
///
/// The parent sends messages, each a `Length` and that many bytes: the script, then batches of
/// records. The worker answers the script with `yes`, and each record with `yes` or `no`. In
/// place of any answer it may send `failed`, a `Fault` as one byte, and a message, and then it
/// exits.
namespace sluice::script::channel {

/// The one argument that makes the program a worker.
inline constexpr std::string_view worker_argument = "script-worker";

using Length = std::uint64_t;

inline constexpr char no = '0';
inline constexpr char yes = '1';
inline constexpr char failed = '!';

inline constexpr std::size_t most_records = 2048;
inline constexpr std::size_t longest_message = 400;

}  // namespace sluice::script::channel
