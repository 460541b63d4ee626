#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice::produce {

/// The delimiters that are recognised without being named.
inline constexpr std::string_view usual_delimiters = ",;\t|";

/// How one CSV file is written.
struct CsvDialect {
  char delimiter = ',';
  /// Blanks around a cell are layout, and no part of it.
  bool padded = false;
};

/// Splits one CSV row into cells, line by line. It tells an empty cell, which is null, from `""`.
class CsvRow {
 public:
  /// A quoted cell may run on until the row has `longest` bytes.
  explicit CsvRow(std::size_t longest) : longest_(longest) {}

  /// Starts a row.
  void reset(CsvDialect dialect);

  /// Takes the row's next line. False when that ends inside quotes, which keep its `ending`.
  Result<bool> add(std::string_view line, std::string_view ending);

  [[nodiscard]] std::size_t size() const { return cells_.size(); }

  /// Lasts until the next `reset`.
  [[nodiscard]] NullableBytes operator[](std::size_t index) const;

 private:
  struct Cell {
    std::size_t start;
    std::size_t size;
    bool quoted;
  };

  /// Takes text up to the closing quote. False when there is none.
  bool take_quoted(std::string_view& rest);

  std::size_t longest_;
  CsvDialect dialect_;
  std::string text_;
  std::vector<Cell> cells_;
  bool in_quotes_ = false;
};

}  // namespace sluice::produce
