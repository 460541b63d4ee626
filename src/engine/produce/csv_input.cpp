#include <algorithm>
#include <array>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/json/number.h"
#include "base/json/write.h"
#include "base/text/utf8.h"
#include "engine/produce/csv_table.h"
#include "engine/produce/layout.h"
#include "formats/export/csv_cell.h"
#include "formats/export/envelope.h"

namespace sluice::produce {
namespace {

constexpr std::array<std::string_view, 7> column_names = {
    "value", "key", "headers", "timestamp", "partition", "offset", "topic"};

/// The columns of `read --output csv`, which alone guards formulas and marks Base64.
constexpr std::array<std::string_view, 7> printed_names = {
    "topic", "partition", "offset", "timestamp", "key", "value", "headers"};

class CsvInput final : public RecordInput {
 public:
  explicit CsvInput(const InputContext& context)
      : table_(context), warner_(context.warner), options_(context.options) {}

  Result<bool> next(InputRecord& record) override {
    if (!layout_) {
      if (!SLUICE_TRY(table_.read_heading())) return false;
      SLUICE_TRY(at_line(table_.line(), place_columns()));
    }
    if (!SLUICE_TRY(table_.read_row())) return false;
    record.reset(table_.line());
    record.last_line = table_.last_line();
    SLUICE_TRY(at_line(record.line,
                       layout_ == InputLayout::Records ? read_record(record) : read_value(record)));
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
    std::vector<std::string_view> unknown_members;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool stands_in = !has_value && names[i] == "payload";
      const auto known =
          std::ranges::find(column_names, stands_in ? column_names[Value] : names[i]);
      if (names[i].empty()) continue;
      if (known == column_names.end()) {
        unknown_members.emplace_back(given[i]);
      } else if (std::exchange(places_.at(known - column_names.begin()), i)) {
        return fail(Fault::Invalid, "two columns are named {}", *known);
      }
    }
    return check_unknown_names("column", unknown_members, options_, warner_);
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

  Result<> read_value(InputRecord& record) {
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
    record.value = {.bytes = value_, .untyped = true};
    return {};
  }

  [[nodiscard]] NullableBytes cell(Column column) const {
    return places_.at(column) ? table_[*places_.at(column)] : std::nullopt;
  }

  /// The cell, or null if it is blank.
  [[nodiscard]] NullableBytes filled_cell(Column column) const {
    const NullableBytes text = cell(column);
    return text && !trim(*text).empty() ? text : std::nullopt;
  }

  InputPayload payload_of(Column column, std::string& scratch) {
    NullableBytes text = cell(column);
    if (!text || !printed_) return {.bytes = text};
    if (text->starts_with(exports::binary_cell_mark)) {
      scratch = base64_decode(text->substr(exports::binary_cell_mark.size())).value_or("");
      if (!text::is_utf8(scratch)) return {.bytes = scratch, .exact = true};
    }
    if (text->starts_with('\'') && exports::needs_formula_guard(text->substr(1)))
      text->remove_prefix(1);
    if (text->contains("\uFFFD"))
      warner_.warn(
          "a cell has U+FFFD, which may stand for bytes that were lost: an export keeps them");
    return {.bytes = text};
  }

  Result<> read_record(InputRecord& record) {
    record.key = payload_of(Key, key_);
    record.value = payload_of(Value, value_);
    if (const auto text = filled_cell(Headers)) SLUICE_TRY(parser_.headers_of(*text, record));
    if (const auto text = filled_cell(Time))
      record.timestamp = SLUICE_TRY(exports::parse_timestamp(*text));
    if (const auto text = filled_cell(Partition))
      record.partition = SLUICE_TRY(exports::parse_partition(*text));
    if (const auto text = filled_cell(Offset))
      record.offset = SLUICE_TRY(exports::parse_offset(*text));
    record.topic = cell(Topic).value_or("");

    if (record.value.bytes) return {};
    if (options_.empty_value == EmptyValue::Text) record.value.bytes = "";
    // A read prints `""` for empty text, so it means its nulls.
    if (options_.empty_value || (printed_ && record.offset)) return {};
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
  /// The heading is that of `read --output csv`.
  bool printed_ = false;
  exports::EnvelopeParser parser_;
  std::string key_;
  std::string value_;
};

}  // namespace

std::unique_ptr<RecordInput> csv_input(const InputContext& context) {
  return std::make_unique<CsvInput>(context);
}

}  // namespace sluice::produce
