#include "engine/output/cell.h"

#include "base/core/strings.h"
#include "base/core/timestamp.h"

namespace sluice::output {

std::string plain_text(filter::TargetValue value, bool is_time) {
  if (value.kind == json::Kind::String) return std::string(value.text);
  std::string out;
  if (const auto time = is_time ? parse_integer<Timestamp>(value.text) : std::nullopt) {
    append_utc_time(out, *time);
  } else {
    filter::append_json(out, value);
  }
  return out;
}

Cell table_cell(filter::TargetValue value, bool is_time) {
  if (value.kind == json::Kind::Null) return {std::string(null_label), Ink::Faint};
  Cell cell;
  if (value.kind == json::Kind::String && trim(value.text).empty()) {
    filter::append_json(cell.text, value);
  } else {
    cell.text = plain_text(value, is_time);
  }
  return cell;
}

filter::TargetValue SummaryValues::read(std::string_view json) {
  const auto root = parser_.parse(json).value_or(std::nullopt);
  if (!root) return {json::Kind::String, json};
  return {root->kind(), root->text()};
}

Cell SummaryValues::distinct_cell(std::string_view json) {
  const filter::TargetValue value = read(json);
  Cell cell = table_cell(value, false);
  if (value.kind != json::Kind::String) return cell;
  const bool misleads = cell.text == null_label || trim(cell.text).size() != cell.text.size() ||
                        parser_.parse(cell.text).value_or(std::nullopt).has_value();
  if (misleads) cell.text = json;
  return cell;
}

}  // namespace sluice::output
