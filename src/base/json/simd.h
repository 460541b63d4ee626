#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace simdjson::internal {
class dom_parser_implementation;  // NOLINT(readability-identifier-naming)
}

namespace sluice::json {

/// simdjson's first stage, with the vector kernel that suits this CPU: it checks UTF-8, finds the
/// strings and indexes the tokens. The second stage is not used, because it rounds numbers to 64
/// bits, refuses some valid documents and needs padded input. For one thread at a time.
class Indexer {
 public:
  Indexer();
  Indexer(const Indexer&) = delete;
  Indexer& operator=(const Indexer&) = delete;
  ~Indexer();

  /// Where each bracket, comma, colon, string and run of other characters starts, and last the
  /// size of `text`. Empty when `text` is blank, is not UTF-8, or has a string that is not closed
  /// or holds a raw control. The view ends with the next call.
  std::span<const std::uint32_t> index(std::string_view text);

  /// The longest text that there is room for now.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  std::unique_ptr<simdjson::internal::dom_parser_implementation> kernel_;
  std::size_t capacity_ = 0;
};

/// Appends valid JSON without the white space between its tokens.
void append_minified(std::string& out, std::string_view json);

}  // namespace sluice::json
