#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice::proxy {

/// Cuts a stream into frames, each of which starts with its size and is followed by
/// `buffer_padding` readable bytes. Between frames it holds no memory.
class Framer {
 public:
  /// A frame's stated size is believed up to `trusted` bytes. It gets more memory only as its bytes
  /// arrive.
  Framer(std::size_t max_size, std::size_t trusted) : max_size_(max_size), trusted_(trusted) {}

  /// Where the next bytes should be read to: straight into a large frame, or else `spare`.
  std::span<char> room(std::span<char> spare);

  /// `bytes` have been read into the last `room`. Adds the frames that they complete. A size that
  /// is impossible or over the limit is an error, which says what the peer seems to speak.
  Result<> take(Bytes bytes, std::vector<std::string>& frames);

  [[nodiscard]] bool mid_frame() const { return filled_ > 0; }
  /// How much of the frame has come, such as "12 of its 80 bytes".
  [[nodiscard]] std::string progress() const;

 private:
  Result<> begin();
  void grow(std::size_t size);

  std::size_t max_size_;
  std::size_t trusted_;
  std::string frame_;
  std::size_t filled_ = 0;
  /// The frame's size, with its prefix. Zero until the prefix has arrived.
  std::size_t size_ = 0;
  bool first_ = true;
};

}  // namespace sluice::proxy
