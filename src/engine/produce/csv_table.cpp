#include "engine/produce/csv_table.h"

#include <algorithm>
#include <utility>

#include "base/core/strings.h"

namespace sluice::produce {
namespace {

/// If this many lines have one cell each, the table has one column.
constexpr std::size_t most_title_lines = 20;

/// The characters of `line` that are outside quotes, with one quote for each quoted part.
std::string outside_quotes(std::string_view line) {
  std::string outside;
  bool quoted = false;
  for (const char next : line) {
    if (!quoted) outside += next;
    if (next == '"') quoted = !quoted;
  }
  return outside;
}

/// `line` without the empty cells at its end.
std::string_view filled_part(std::string_view line, std::string_view delimiters) {
  return line.substr(0, line.find_last_not_of(std::string(delimiters) + ' ') + 1);
}

/// The delimiter that a line of `sep=;` gives, as Excel reads it.
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  constexpr std::string_view start = "sep=";
  if (line.size() <= start.size() || ascii_lower(line.substr(0, start.size())) != start)
    return std::nullopt;
  return line[start.size()];
}

bool names_value(std::string_view cell) {
  std::string name = ascii_lower(trim(cell));
  std::erase(name, '"');
  return name == "value" || name == "payload";
}

}  // namespace

CsvTable::CsvTable(const InputContext& context)
    : lines_(context.feed, context.tick, Splitting::Text, context.options.encoding),
      warner_(context.warner),
      options_(context.options),
      row_(context.feed.longest_line()) {}

Result<bool> CsvTable::read_heading() {
  SLUICE_TRY(find_heading());
  if (ahead_.empty()) return false;
  SLUICE_TRY(choose_dialect(ahead_.front()));
  SLUICE_TRY(read_cells());
  for (std::size_t i = 0; i < filled_size(); ++i) names_.emplace_back(trim(row_[i].value_or("")));
  width_ = row_.size();
  return true;
}

Result<> CsvTable::find_heading() {
  std::size_t size = 0;
  while (ahead_.size() < most_title_lines && size < lines_.longest_line()) {
    const auto line = SLUICE_TRY(ahead_.empty() ? lines_.next_filled() : lines_.next());
    if (!line) break;
    SLUICE_TRY(lines_.check_text(*line));
    if (line->number <= options_.skip_lines.value_or(0)) continue;
    if (const auto declared = declared_delimiter(line->bytes); declared && ahead_.empty()) {
      options_.delimiter = options_.delimiter.value_or(*declared);
      continue;
    }
    const auto delimiters = options_.delimiter ? Bytes(&*options_.delimiter, 1) : usual_delimiters;
    const std::string_view filled = filled_part(line->bytes, delimiters);
    if (filled.empty() && ahead_.empty()) continue;
    ahead_.push_back({std::string(line->bytes), std::string(line->ending), line->number});
    size += line->bytes.size();

    // A line with an odd number of quotes is part of a cell that has line breaks.
    const bool several = outside_quotes(filled).find_first_of(delimiters) != std::string::npos;
    if (!several && std::ranges::count(filled, '"') % 2 == 1) break;
    if (!options_.skip_lines && !several && !names_value(filled)) continue;
    if (ahead_.size() > 1) {
      warner_.warn(formatted(
          "line {} names the columns, so what is above it was taken for a title; --skip-lines N "
          "says otherwise",
          line->number));
    }
    ahead_.erase(ahead_.begin(), ahead_.end() - 1);
    break;
  }
  return {};
}

Result<> CsvTable::choose_dialect(const SavedLine& heading) {
  const std::string outside = outside_quotes(heading.text);
  std::string found(usual_delimiters);
  std::erase_if(found, [&](char delimiter) { return !outside.contains(delimiter); });
  if (!options_.delimiter && found.size() > 1) {
    return fail(at_line(heading.number,
                        {Fault::Invalid,
                         "the heading has more than one of comma, semicolon, tab and |: name the "
                         "one between cells with --csv-delimiter"}));
  }
  dialect_.delimiter = options_.delimiter.value_or(found.empty() ? ',' : found.front());
  // A heading written as "key, value" has rows that are written so too.
  dialect_.padded = outside.contains(std::string{dialect_.delimiter, ' '});
  return {};
}

Result<std::optional<Line>> CsvTable::next_line(bool filled) {
  while (!ahead_.empty()) {
    current_ = std::move(ahead_.front());
    ahead_.pop_front();
    if (!filled || !trim(current_.text).empty())
      return Line{current_.text, current_.ending, current_.number};
  }
  const auto line = SLUICE_TRY(filled ? lines_.next_filled() : lines_.next());
  if (line) SLUICE_TRY(lines_.check_text(*line));
  return line;
}

Result<bool> CsvTable::read_cells() {
  auto line = SLUICE_TRY(next_line(true));
  if (!line) return false;
  line_ = line->number;
  row_.reset(dialect_);
  for (; line; line = SLUICE_TRY(next_line(false))) {
    last_line_ = line->number;
    if (SLUICE_TRY(at_line(line_, row_.add(line->bytes, line->ending)))) return true;
  }
  return fail(at_line(line_, {Fault::Invalid, "a quote is never closed"}));
}

Result<bool> CsvTable::read_row() {
  while (SLUICE_TRY(read_cells())) {
    if (filled_size() == 0 && (width_ > 1 || row_.size() == 1)) continue;
    if (repeats_heading()) {
      warner_.warn_at(line_, "a row that repeats the columns' names was left out");
      continue;
    }
    SLUICE_TRY(at_line(line_, check_width()));
    return true;
  }
  return false;
}

Result<> CsvTable::check_width() {
  // With one column, a delimiter that the heading lacks is likely part of the value.
  const bool wider = filled_size() > names_.size() || (width_ == 1 && row_.size() > 1);
  if (wider || row_.size() < names_.size()) {
    return fail(Fault::Invalid,
                "the row has {} cell{}, and the heading has {}: {}pass lines above the heading "
                "with --skip-lines N",
                row_.size(), row_.size() == 1 ? "" : "s", names_.size(),
                wider ? "put quotes around a cell with a delimiter, or " : "complete it, or ");
  }
  if (row_.size() > width_)
    warner_.warn_at(line_, "a delimiter after the last column was left out");
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (!names_[i].empty() || row_[i].value_or("").empty()) continue;
    if (!options_.lenient) {
      return fail(unless_lenient(
          {Fault::Invalid, formatted("column {} has no name; --lenient leaves it out", i + 1)}));
    }
    warner_.warn_of_field(formatted("column {} has no name, and was left out", i + 1));
  }
  return {};
}

/// The number of cells in the row, without the empty ones that a spreadsheet leaves at the end.
std::size_t CsvTable::filled_size() const {
  std::size_t size = row_.size();
  while (size > 0 && !row_[size - 1]) --size;
  return size;
}

/// Joining files with `cat` leaves the later ones' headings.
bool CsvTable::repeats_heading() const {
  if (names_.size() < 2 || filled_size() != names_.size()) return false;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (trim(row_[i].value_or("")) != names_[i]) return false;
  }
  return true;
}

}  // namespace sluice::produce
