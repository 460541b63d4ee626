#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/produce/line_reader.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Finds where a JSON value ends, by its quotes and brackets. It does not validate the value.
class ValueScanner {
 public:
  /// Takes the value's next line, and returns where the value ends in it, if it does. A value also
  /// ends where it plainly cannot go on, so that a broken one does not swallow those after it.
  std::optional<std::size_t> end_in(std::string_view line);

 private:
  std::size_t depth_ = 0;
  /// The last character outside a string that is not white space.
  char last_ = ',';
};

/// The text of one JSON value. Its view ends when the next is read.
struct InputDocument {
  std::string_view text;
  std::uint64_t line = 0;
  std::uint64_t last_line = 0;
};

/// Completes a value that starts with `rest`, at the end of line `number`, from as many more lines
/// as it takes. `rest` becomes what follows the value on its last line.
Result<InputDocument> take_document(LineReader& lines, std::string_view& rest, std::uint64_t number,
                                    std::string& scratch);

/// The JSON values of an input, whatever their layout: those that follow one another, or the
/// elements of one array. Not thread-safe.
class DocumentReader {
 public:
  explicit DocumentReader(LineReader lines) : lines_(std::move(lines)) {}

  /// Nothing at the end. Only a line of `kcat -J` may give text that is not UTF-8.
  Result<std::optional<InputDocument>> next();

  [[nodiscard]] bool in_array() const { return place_ != Place::Start && place_ != Place::Loose; }

 private:
  enum class Place { Start, Loose, ArrayStart, AfterComma, AfterElement, AfterArray };

  /// Moves `rest_` to the next character that is not white space. False at the end.
  Result<bool> skip_blanks();
  /// Takes an array's bracket or comma, if one is next.
  Result<bool> take_punctuation();

  LineReader lines_;
  Place place_ = Place::Start;
  std::string_view rest_;
  std::uint64_t number_ = 0;
  std::string scratch_;
};

}  // namespace sluice::produce
