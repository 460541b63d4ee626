#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <system_error>

#include "base/core/bytes.h"
#include "net/core/descriptor.h"
#include "sluice/result.h"

namespace sluice::spill {

/// Temporary storage for bytes. Past a few megabytes they go to a file in `$TMPDIR` that has no
/// name and that only the user can read. Not thread-safe.
class Spool {
 public:
  [[nodiscard]] std::uint64_t size() const { return filed_ + tail_.size(); }

  /// After a failure, the spool cannot be used again.
  Result<> append(Bytes bytes);
  /// Why `append` failed, for someone who is not to be told the folder.
  [[nodiscard]] std::error_code cause() const { return cause_; }

  /// Replaces `out` with the `count` bytes from `position` on, which have to be there.
  Result<> read(std::uint64_t position, std::size_t count, std::string& out) const;

 private:
  net::Descriptor file_;
  std::uint64_t filed_ = 0;
  std::string tail_;
  std::error_code cause_;
};

/// Appends to a spool, within whatever limit its owner sets on the disk.
using SpoolWriter = std::function<Result<>(Spool&, Bytes)>;

}  // namespace sluice::spill
