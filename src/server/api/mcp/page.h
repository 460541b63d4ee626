#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/json/build.h"
#include "base/json/members.h"

namespace sluice::server {

/// One page of a tool's answer. It is offered every item in order, and keeps its own.
class AnswerPage {
 public:
  static constexpr std::int64_t most_items = 200;
  static constexpr std::size_t usual_room = 32 * kib;

  /// Reads `skip` and `pageSize`. It takes no more items once they fill `room` bytes.
  AnswerPage(json::Members& arguments, std::int64_t usual_size, std::size_t room = usual_room);

  /// `item` is JSON.
  void offer(std::string_view item);

  [[nodiscard]] std::uint64_t skip() const { return skip_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// How many items it has to be offered to know whether a page follows it.
  [[nodiscard]] std::uint64_t wanted() const { return skip_ + size_ + 1; }

  /// The arguments that give the next page, if there is one.
  [[nodiscard]] std::optional<json::Object> next() const;

  /// A JSON array.
  [[nodiscard]] std::string items() const { return '[' + items_ + ']'; }

 private:
  std::uint64_t skip_;
  std::uint64_t size_;
  std::size_t room_;
  std::uint64_t offered_ = 0;
  std::uint64_t kept_ = 0;
  std::string items_;
};

/// What every answer begins with: whether it is `complete`, `notes` that say what it lacks, and the
/// arguments for the `next` page. `whole` says that nothing is missing, unless it is on that page.
json::Object answer_head(bool whole, std::vector<std::string> notes,
                         const std::optional<json::Object>& next);

}  // namespace sluice::server
