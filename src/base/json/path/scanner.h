#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice::json::path {

/// The refusal of a path, with example paths. `reason` must hold none of the path's text.
std::unexpected<Error> refuse_path(std::string_view reason);

/// Reads the words, strings and numbers of a path, which is valid UTF-8 and outlives the scanner.
/// A copy is a bookmark. Nothing skips white space unless it says so.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// The next byte, or a zero at the end.
  [[nodiscard]] char peek() const { return rest_.empty() ? '\0' : rest_.front(); }
  [[nodiscard]] bool at_string() const { return peek() == '\'' || peek() == '"'; }

  void skip_blanks();
  bool take(std::string_view symbol);
  /// Takes `symbol` and the white space on both sides of it, or nothing.
  bool take_spaced(std::string_view symbol);
  /// Like `take_spaced`, but leaves the white space after `symbol`, and fails without it.
  Result<> expect(std::string_view symbol);

  /// A run of ASCII letters, which may be empty.
  std::string_view take_word();
  /// A member name as written after a dot, which may be empty.
  std::string_view take_name();
  /// The value of the quoted string that the scanner is at.
  Result<std::string> take_string();
  /// A JSON number, as written.
  Result<std::string_view> take_number();
  /// An index or a part of a slice, if one starts here.
  Result<std::optional<std::int64_t>> take_integer();

  /// A refusal that gives this position.
  [[nodiscard]] std::unexpected<Error> refuse(std::string_view reason) const;

 private:
  template <typename Test>
  std::string_view take_while(Test test);

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace sluice::json::path
