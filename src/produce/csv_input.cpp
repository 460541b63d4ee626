#include <algorithm>
#include <array>

#include "base/strings.h"
#include "produce/csv_row.h"
#include "produce/envelope.h"
#include "produce/input.h"
#include "produce/line_reader.h"

namespace sluice::produce {
namespace {

constexpr std::array<std::string_view, 7> column_names = {
    "value", "key", "headers", "timestamp", "partition", "offset", "topic"};

/// The columns of `read --output csv`, which alone guards formulas.
constexpr std::array<std::string_view, 7> printed_names = {
    "topic", "partition", "offset", "timestamp", "key", "value", "headers"};

/// A heading written as "key, value" has rows that are written so too.
bool is_padded(std::string_view heading, char delimiter) {
  bool quoted = false;
  for (std::size_t i = 0; i + 1 < heading.size(); ++i) {
    if (heading[i] == '"') quoted = !quoted;
    if (!quoted && heading[i] == delimiter && heading[i + 1] == ' ') return true;
  }
  return false;
}

std::string name_in(NullableBytes cell) { return ascii_lower(trim(cell.value_or(""))); }

/// The delimiter that a first line of `sep=;` gives, as Excel reads it.
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  constexpr std::string_view start = "sep=";
  if (line.size() <= start.size() || ascii_lower(line.substr(0, start.size())) != start)
    return std::nullopt;
  return line[start.size()];
}

class CsvInput final : public Input {
 public:
  explicit CsvInput(Intake intake)
      : lines_(intake.feed, intake.tick, Splitting::Rows),
        warner_(intake.warner),
        row_(intake.feed.longest_line()) {}

  Result<bool> next(Draft& draft) override {
    if (names_.empty() && !SLUICE_TRY(read_heading())) return false;
    while (const auto number = SLUICE_TRY(read_row())) {
      if ((filled_size() == 0 && !splits_only_column()) || repeats_heading()) continue;
      draft.reset(*number);
      draft.last_line = last_line_;
      if (const auto read = read_cells(draft); !read) return fail(at_line(*number, read.error()));
      return true;
    }
    return false;
  }

 private:
  /// In the order of `column_names`.
  enum Column { Value, Key, Headers, Time, Partition, Offset, Topic };

  /// False when the input is empty.
  Result<bool> read_heading() {
    std::string delimiters = ",;\t|";
    while (const auto line = SLUICE_TRY(lines_.next_filled())) {
      const std::string_view text = SLUICE_TRY(lines_.text_of(*line, warner_));
      if (const auto declared = declared_delimiter(text)) {
        delimiters = *declared;
        continue;
      }
      if (text.find_first_not_of(delimiters) == std::string_view::npos) continue;
      dialect_.ending = line->ending;
      const auto placed = take_heading(text, delimiters);
      if (!placed) return fail(at_line(line->number, placed.error()));
      return true;
    }
    return false;
  }

  Result<> take_heading(std::string_view text, std::string_view delimiters) {
    for (const char delimiter : delimiters) {
      if (SLUICE_TRY(try_heading(text, delimiter))) return place_columns();
    }
    return fail(Fault::Invalid,
                "the first row has to name the columns, and one of them has to be value");
  }

  Result<bool> try_heading(std::string_view text, char delimiter) {
    dialect_.delimiter = delimiter;
    dialect_.padded = is_padded(text, delimiter);
    row_.reset(dialect_);
    const auto whole = row_.add(text, "");
    if (!whole && whole.error().fault == Fault::Limit) return fail(whole.error());
    if (!whole.value_or(false)) return false;
    names_.clear();
    for (std::size_t i = 0; i < filled_size(); ++i) names_.push_back(name_in(row_[i]));
    width_ = row_.size();
    return std::ranges::contains(names_, column_names[Value]) ||
           std::ranges::contains(names_, "payload");
  }

  Result<> place_columns() {
    guarded_ = std::ranges::equal(names_, printed_names);
    const bool has_value = std::ranges::contains(names_, column_names[Value]);
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const bool stands_in = !has_value && names_[i] == "payload";
      const auto known =
          std::ranges::find(column_names, stands_in ? column_names[Value] : names_[i]);
      if (known == column_names.end()) {
        warner_.warn_of_field(formatted("column {} ({}) is no part of a record, and was left out",
                                        i + 1, names_[i].empty() ? "with no name" : names_[i]));
      } else if (std::exchange(places_.at(known - column_names.begin()), i)) {
        return fail(Fault::Invalid, "two columns are named {}", *known);
      }
    }
    return {};
  }

  /// The line that the row starts on, or nothing at the end.
  Result<std::optional<std::uint64_t>> read_row() {
    auto line = SLUICE_TRY(lines_.next_filled());
    if (!line) return std::nullopt;
    const std::uint64_t number = line->number;
    row_.reset(dialect_);
    for (; line; line = SLUICE_TRY(lines_.next())) {
      const auto whole = row_.add(SLUICE_TRY(lines_.text_of(*line, warner_)), line->ending);
      if (!whole) return fail(at_line(number, whole.error()));
      last_line_ = line->number;
      if (*whole) return number;
      note_quoted_break(*line);
    }
    return fail(at_line(number, {Fault::Invalid, "a quote is never closed"}));
  }

  /// Converting a file's line endings leaves no LF. So where quotes hold one, a break like the
  /// rows' own may well be data.
  void note_quoted_break(const Line& line) {
    if (dialect_.ending == "\n") return;
    quotes_hold_feed_ |= line.ending == "\n";
    if (line.ending == dialect_.ending && !first_converted_) first_converted_ = line.number;
    if (quotes_hold_feed_ && first_converted_) {
      warner_.warn_at(*first_converted_,
                      "a line break in quotes became LF, as it is the one that ends the rows");
    }
  }

  /// With one column, a delimiter that the heading lacks is likely part of the value.
  [[nodiscard]] bool splits_only_column() const { return width_ == 1 && row_.size() > 1; }

  /// Without the empty cells that a spreadsheet leaves at the end.
  [[nodiscard]] std::size_t filled_size() const {
    std::size_t size = row_.size();
    while (size > 0 && !row_[size - 1]) --size;
    return size;
  }

  /// Joining files with `cat` leaves the later ones' headings.
  bool repeats_heading() {
    if (names_.size() < 2 || filled_size() != names_.size()) return false;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const Bytes cell = trim(row_[i].value_or(""));
      if (cell.size() != names_[i].size() || name_in(cell) != names_[i]) return false;
    }
    warner_.warn("a row that repeats the columns' names was left out");
    return true;
  }

  [[nodiscard]] NullableBytes cell(Column column) const {
    NullableBytes text = places_.at(column) ? row_[*places_.at(column)] : std::nullopt;
    if (guarded_ && text && text->starts_with('\'') && needs_formula_guard(text->substr(1)))
      text->remove_prefix(1);
    return text;
  }

  /// For the columns in which an empty text means nothing.
  [[nodiscard]] NullableBytes filled_cell(Column column) const {
    const NullableBytes text = cell(column);
    return text && !trim(*text).empty() ? text : std::nullopt;
  }

  Result<> read_cells(Draft& draft) {
    // A row that was cut short must not pass for a tombstone.
    if (row_.size() < names_.size() || filled_size() > names_.size() || splits_only_column()) {
      return fail(Fault::Invalid, "the row has {} cell{}, and the first row has {}{}", row_.size(),
                  row_.size() == 1 ? "" : "s", names_.size(),
                  row_.size() < names_.size() ? "" : ": put quotes around a cell with a delimiter");
    }
    if (row_.size() > width_)
      warner_.warn_at(draft.line, "a delimiter after the last column was left out");
    draft.key.bytes = cell(Key);
    draft.value.bytes = cell(Value);
    if (const auto text = filled_cell(Headers)) SLUICE_TRY(parser_.headers_of(*text, draft));
    if (const auto text = filled_cell(Time)) draft.timestamp = SLUICE_TRY(parse_timestamp(*text));
    if (const auto text = filled_cell(Partition))
      draft.partition = SLUICE_TRY(parse_partition(*text));
    if (const auto text = filled_cell(Offset))
      draft.offset = parse_integer<client::Offset>(trim(*text));

    // A row with an offset was printed by a read, which means its nulls.
    if (!draft.value.bytes && !draft.offset)
      warner_.warn_at(draft.line, R"(an empty value cell is a tombstone; "" is empty text)");
    constexpr std::string_view replacement = "\uFFFD";
    if (draft.key.bytes.value_or("").contains(replacement) ||
        draft.value.bytes.value_or("").contains(replacement)) {
      warner_.warn("a cell has U+FFFD, which stands for bytes that CSV lost: an export keeps them");
    }
    return {};
  }

  LineReader lines_;
  Warner& warner_;
  CsvDialect dialect_;
  CsvRow row_;
  /// In lower case. Empty until the heading has been read.
  std::vector<std::string> names_;
  std::array<std::optional<std::size_t>, column_names.size()> places_;
  /// The heading's cells, with the empty ones at its end.
  std::size_t width_ = 0;
  bool guarded_ = false;
  std::uint64_t last_line_ = 0;
  bool quotes_hold_feed_ = false;
  std::optional<std::uint64_t> first_converted_;
  EnvelopeParser parser_;
};

}  // namespace

std::unique_ptr<Input> csv_input(Intake intake) { return std::make_unique<CsvInput>(intake); }

bool needs_formula_guard(std::string_view cell) {
  // Text that only looks guarded is guarded too, so that taking the guard off is always right.
  cell.remove_prefix(std::min(cell.find_first_not_of('\''), cell.size()));
  // A spreadsheet runs a cell that starts with one of these, even after white space. A negative
  // number is the one harmless case.
  if (cell.starts_with('\t') || cell.starts_with('\r')) return true;
  cell = trim(cell);
  const bool negative_number = cell.size() > 1 && cell.starts_with('-') &&
                               cell.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  // The last four are the full-width forms, which East Asian editions accept.
  constexpr std::string_view starts[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  return !negative_number &&
         std::ranges::any_of(starts, [&](auto start) { return cell.starts_with(start); });
}

}  // namespace sluice::produce
