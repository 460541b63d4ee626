#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/produce/csv_row.h"
#include "engine/produce/input.h"
#include "engine/produce/line_reader.h"
#include "sluice/result.h"

namespace sluice::produce {

/// A CSV input as a heading and rows of the same width. Refusals name their line. Not thread-safe.
class CsvTable {
 public:
  explicit CsvTable(const InputContext& context);

  /// Reads up to the row that names the columns. False when the input is empty.
  Result<bool> read_heading();
  /// The columns' names, trimmed. A column with no name has an empty one, and may hold nothing.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// Reads the next row that holds anything. False at the end.
  Result<bool> read_row();
  /// A cell of the row last read, until the next is. An empty one is null, unless it is `""`.
  [[nodiscard]] NullableBytes operator[](std::size_t column) const { return row_[column]; }

  /// The lines that the row last read starts and ends on.
  [[nodiscard]] std::uint64_t line() const { return line_; }
  [[nodiscard]] std::uint64_t last_line() const { return last_line_; }

 private:
  struct SavedLine {
    std::string text;
    std::string ending;
    std::uint64_t number = 0;
  };

  Result<std::optional<Line>> next_line(bool filled);
  /// Skips the titles above the heading, and leaves the heading in `ahead_`.
  Result<> find_heading();
  Result<> choose_dialect(const SavedLine& heading);
  Result<bool> read_cells();
  Result<> check_width();
  [[nodiscard]] std::size_t filled_size() const;
  [[nodiscard]] bool repeats_heading() const;

  LineReader lines_;
  Warner& warner_;
  InputOptions options_;
  /// Lines that were read in search of the heading, and are to be read again.
  std::deque<SavedLine> ahead_;
  SavedLine current_;
  CsvDialect dialect_;
  CsvRow row_;
  std::vector<std::string> names_;
  /// The number of the heading's cells, with the empty ones at its end.
  std::size_t width_ = 0;
  std::uint64_t line_ = 0;
  std::uint64_t last_line_ = 0;
};

}  // namespace sluice::produce
