#include "engine/produce/csv_row.h"

#include <algorithm>

#include "base/core/strings.h"

namespace sluice::produce {
namespace {

/// As many columns as a spreadsheet has. An empty cell takes far more memory than its one byte.
constexpr std::size_t most_cells = 16'384;

}  // namespace

void CsvRow::reset(CsvDialect dialect) {
  dialect_ = dialect;
  text_.clear();
  cells_.clear();
  in_quotes_ = false;
}

Result<bool> CsvRow::add(std::string_view line, std::string_view ending) {
  for (;;) {
    if (!in_quotes_) {
      if (cells_.size() == most_cells)
        return fail(Fault::Limit, "the row has more than {} cells", most_cells);
      const std::size_t start = dialect_.padded ? line.find_first_not_of(' ') : 0;
      in_quotes_ = start < line.size() && line[start] == '"';
      if (in_quotes_) line.remove_prefix(start + 1);
      cells_.push_back({text_.size(), 0, in_quotes_});
    }
    Cell& cell = cells_.back();
    if (in_quotes_ && !take_quoted(line)) {
      text_ += ending;
      if (text_.size() <= longest_) return false;
      return fail(Fault::Limit, "a quote is not closed within {} MiB", longest_ / mib);
    }
    in_quotes_ = false;
    const std::size_t end = std::min(line.find(dialect_.delimiter), line.size());
    const std::string_view bare = line.substr(0, end);
    if (!cell.quoted) {
      text_ += dialect_.padded ? trim(bare) : bare;
    } else if (!trim(bare).empty()) {
      return fail(Fault::Invalid,
                  "cell {} goes on after its closing quote: write a quote inside a cell as two",
                  cells_.size());
    }
    if (text_.size() > longest_)
      return fail(Fault::Limit, "the row is longer than {} MiB", longest_ / mib);
    cell.size = text_.size() - cell.start;
    if (end == line.size()) return true;
    line.remove_prefix(end + 1);
  }
}

NullableBytes CsvRow::operator[](std::size_t index) const {
  const Cell& cell = cells_[index];
  if (cell.size == 0 && !cell.quoted) return std::nullopt;
  return Bytes(text_).substr(cell.start, cell.size);
}

bool CsvRow::take_quoted(std::string_view& rest) {
  for (;;) {
    const std::size_t quote = rest.find('"');
    text_ += rest.substr(0, quote);
    if (quote == std::string_view::npos) return false;
    rest.remove_prefix(quote + 1);
    if (!rest.starts_with('"')) return true;
    text_ += '"';
    rest.remove_prefix(1);
  }
}

}  // namespace sluice::produce
