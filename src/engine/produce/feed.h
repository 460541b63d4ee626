#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Called while an input is read, so that the caller can get on with its own work. A failure ends
/// the read, and is passed on as it is.
using Tick = std::function<Result<>()>;

/// Enough for the Base64 of the largest record that a read takes.
inline constexpr std::size_t usual_longest_line = 384 * mib;
/// How much of a file a feed gives at a time. The first piece tells its encoding.
inline constexpr std::size_t piece_size = 256 * kib;

/// The bytes of an input, such as a file, a pipe or an upload, piece by piece. One thread calls it.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Whatever has arrived, or nothing at the end. The view lasts until the next call. `tick` is
  /// called at least once, and every 50 ms while nothing comes.
  virtual Result<Bytes> next(const Tick& tick) = 0;

  /// Whether the input can be read twice, and so be checked before any of it is used.
  [[nodiscard]] virtual bool rewinds() const = 0;

  /// After the end, starts the same bytes again. Only for a feed that `rewinds`.
  virtual void rewind() = 0;

  /// About the most that its reader holds of one line or row. At least 1 MiB.
  [[nodiscard]] virtual std::size_t longest_line() const { return usual_longest_line; }
};

enum class Passes { Once, Twice };

/// Opens a file or a pipe. "-" is standard input, which is only ever read once. A pipe that is to
/// be read twice is spooled.
Result<std::unique_ptr<Feed>> open_feed(const std::string& path, Passes passes);

}  // namespace sluice::produce
