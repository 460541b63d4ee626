#include "proxy/runtime/framer.h"

#include <algorithm>
#include <cstring>

#include "base/core/units.h"
#include "proxy/chain/frame.h"

namespace sluice::proxy {
namespace {

/// With less than this to come, a read takes the frames that follow as well.
constexpr std::size_t worth_its_own_read = 16 * kib;

bool is_tls_record(Bytes start) { return start[0] >= 20 && start[0] <= 23 && start[1] == 3; }

bool is_text(Bytes start) {
  return std::ranges::all_of(start,
                             [](char c) { return c == ' ' || c == '-' || (c >= 'A' && c <= 'Z'); });
}

}  // namespace

std::span<char> Framer::room(std::span<char> spare) {
  if (size_ < filled_ + worth_its_own_read) return spare;
  grow(filled_ + worth_its_own_read);
  return std::span(frame_).subspan(filled_);
}

Result<> Framer::take(Bytes bytes, std::vector<std::string>& frames) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), (size_ == 0 ? size_prefix : size_) - filled_);
    if (bytes.data() != frame_.data() + filled_) {
      grow(filled_ + count);
      std::memcpy(frame_.data() + filled_, bytes.data(), count);
    }
    filled_ += count;
    bytes.remove_prefix(count);
    if (size_ == 0 && filled_ == size_prefix) SLUICE_TRY(begin());
    if (filled_ == size_) {
      frames.push_back(std::exchange(frame_, {}));
      filled_ = size_ = 0;
    }
  }
  return {};
}

Result<> Framer::begin() {
  const auto size = load_big_endian<std::int32_t>(frame_.data());
  const bool first = std::exchange(first_, false);
  if (first && is_tls_record(frame_)) return fail(Fault::Denied, "TLS");
  if (size < 0) return fail(Fault::Corrupt, "a frame with a negative size");
  if (std::cmp_greater(size, max_size_)) {
    if (first && is_text(frame_))
      return fail(Fault::Corrupt, "text such as HTTP, and not Kafka's protocol");
    return fail(Fault::Limit, "a frame of {} bytes, above the {} of proxy.limits.max_frame",
                format_count(size), format_count(max_size_));
  }
  size_ = size_prefix + static_cast<std::size_t>(size);
  return {};
}

void Framer::grow(std::size_t size) {
  if (size <= frame_.size()) return;
  if (size_ == 0) return frame_.resize(size_prefix);
  size = std::min(size_, std::max({size, trusted_, 4 * filled_}));
  std::string larger;
  larger.resize_and_overwrite(size + buffer_padding, [&](char* to, std::size_t) {
    frame_.copy(to, filled_);
    return size;
  });
  frame_ = std::move(larger);
}

std::string Framer::progress() const {
  if (size_ == 0) return "a part of its size";
  return formatted("{} of its {} bytes", format_count(filled_ - size_prefix),
                   format_count(size_ - size_prefix));
}

}  // namespace sluice::proxy
