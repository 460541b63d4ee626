#include <algorithm>
#include <array>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/json/number.h"
#include "base/json/write.h"
#include "base/text/utf8.h"
#include "engine/produce/csv_table.h"
#include "engine/produce/envelope.h"
#include "engine/produce/layout.h"

namespace sluice::produce {
namespace {

constexpr std::array<std::string_view, 7> column_names = {
    "value", "key", "headers", "timestamp", "partition", "offset", "topic"};

/// The columns of `read --output csv`, which alone guards formulas and marks Base64.
constexpr std::array<std::string_view, 7> printed_names = {
    "topic", "partition", "offset", "timestamp", "key", "value", "headers"};

class CsvInput final : public RecordInput {
 public:
  explicit CsvInput(const InputContext& intake)
      : table_(intake), warner_(intake.warner), options_(intake.options) {}

  Result<bool> next(InputRecord& draft) override {
    if (!layout_) {
      if (!SLUICE_TRY(table_.read_heading())) return false;
      if (const auto placed = place_columns(); !placed)
        return fail(at_line(table_.line(), placed.error()));
    }
    if (!SLUICE_TRY(table_.read_row())) return false;
    draft.reset(table_.line());
    draft.last_line = table_.last_line();
    const auto read = layout_ == InputLayout::Records ? read_record(draft) : read_value(draft);
    if (!read) return fail(at_line(draft.line, read.error()));
    return true;
  }

 private:
  /// In the order of `column_names`.
  enum Column { Value, Key, Headers, Time, Partition, Offset, Topic };

  Result<> place_columns() {
    const std::vector<std::string>& given = table_.names();
    std::vector<std::string> names(given.size());
    std::ranges::transform(given, names.begin(), ascii_lower);
    layout_ = SLUICE_TRY(layout_of(names, options_));
    if (layout_ == InputLayout::Values) return check_member_names();

    printed_ = std::ranges::equal(names, printed_names);
    const bool has_value = std::ranges::contains(names, column_names[Value]);
    std::vector<std::string_view> strangers;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool stands_in = !has_value && names[i] == "payload";
      const auto known =
          std::ranges::find(column_names, stands_in ? column_names[Value] : names[i]);
      if (names[i].empty()) continue;
      if (known == column_names.end()) {
        strangers.emplace_back(given[i]);
      } else if (std::exchange(places_.at(known - column_names.begin()), i)) {
        return fail(Fault::Invalid, "two columns are named {}", *known);
      }
    }
    return check_strangers("column", strangers, options_, warner_);
  }

  [[nodiscard]] Result<> check_member_names() const {
    std::vector<std::string> names = table_.names();
    std::erase(names, "");
    const auto is_number = [](const std::string& name) { return json::spells_number(name); };
    if (!options_.as_values && std::ranges::any_of(names, is_number)) {
      return fail(Fault::Invalid,
                  "the first row has a number, so it looks like data: add a row that names the "
                  "columns, or --as-values if this one does");
    }
    std::ranges::sort(names);
    const auto twice = std::ranges::adjacent_find(names);
    if (twice == names.end()) return {};
    return fail(Fault::Invalid, "two columns are named {}", *twice);
  }

  Result<> read_value(InputRecord& draft) {
    value_ = '{';
    for (std::size_t i = 0; i < table_.names().size(); ++i) {
      if (table_.names()[i].empty()) continue;
      if (value_.size() > 1) value_ += ',';
      json::append_string(value_, table_.names()[i]);
      value_ += ':';
      if (const NullableBytes text = table_[i]) {
        json::append_string(value_, *text);
      } else {
        value_ += "null";
      }
    }
    value_ += '}';
    draft.value = {.bytes = value_, .untyped = true};
    return {};
  }

  [[nodiscard]] NullableBytes cell(Column column) const {
    return places_.at(column) ? table_[*places_.at(column)] : std::nullopt;
  }

  /// For the columns in which an empty text means nothing.
  [[nodiscard]] NullableBytes filled_cell(Column column) const {
    const NullableBytes text = cell(column);
    return text && !trim(*text).empty() ? text : std::nullopt;
  }

  InputPayload content_of(Column column, std::string& scratch) {
    NullableBytes text = cell(column);
    if (!text || !printed_) return {.bytes = text};
    if (text->starts_with(binary_cell_mark)) {
      scratch = base64_decode(text->substr(binary_cell_mark.size())).value_or("");
      if (!text::is_utf8(scratch)) return {.bytes = scratch, .exact = true};
    }
    if (text->starts_with('\'') && needs_formula_guard(text->substr(1))) text->remove_prefix(1);
    if (text->contains("\uFFFD"))
      warner_.warn(
          "a cell has U+FFFD, which may stand for bytes that were lost: an export keeps them");
    return {.bytes = text};
  }

  Result<> read_record(InputRecord& draft) {
    draft.key = content_of(Key, key_);
    draft.value = content_of(Value, value_);
    if (const auto text = filled_cell(Headers)) SLUICE_TRY(parser_.headers_of(*text, draft));
    if (const auto text = filled_cell(Time)) draft.timestamp = SLUICE_TRY(parse_timestamp(*text));
    if (const auto text = filled_cell(Partition))
      draft.partition = SLUICE_TRY(parse_partition(*text));
    if (const auto text = filled_cell(Offset)) draft.offset = SLUICE_TRY(parse_offset(*text));
    draft.topic = cell(Topic).value_or("");

    if (draft.value.bytes) return {};
    if (options_.empty_value == EmptyValue::Text) draft.value.bytes = "";
    // A read prints `""` for empty text, so it means its nulls.
    if (options_.empty_value || (printed_ && draft.offset)) return {};
    return fail(Fault::Invalid,
                "the value cell is empty, which could mean two things: --empty-value tombstone "
                "deletes the key, and --empty-value text sends empty text");
  }

  CsvTable table_;
  Warner& warner_;
  InputOptions options_;
  /// Unset until the heading has been read.
  std::optional<InputLayout> layout_;
  std::array<std::optional<std::size_t>, column_names.size()> places_;
  bool printed_ = false;
  EnvelopeParser parser_;
  std::string key_;
  std::string value_;
};

}  // namespace

std::unique_ptr<RecordInput> csv_input(const InputContext& intake) {
  return std::make_unique<CsvInput>(intake);
}

bool needs_formula_guard(std::string_view cell) {
  // Text that only looks guarded is guarded too, so that taking the guard off is always right.
  cell.remove_prefix(std::min(cell.find_first_not_of('\''), cell.size()));
  if (cell.starts_with(binary_cell_mark)) return true;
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
