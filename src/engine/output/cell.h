#pragma once

#include <string>
#include <string_view>

#include "base/json/parser.h"
#include "engine/filter/target.h"
#include "engine/output/line.h"

// How a table and CSV show one value.

namespace sluice::output {

/// What a table shows for a value. The text may hold any bytes.
struct Cell {
  std::string text;
  Ink ink = Ink::Plain;
};

inline constexpr std::string_view null_label = "<null>";
inline constexpr std::string_view undecoded_label = "<not decoded>";

/// A value as people read it: a string with no quotes, a container on one line and, if `is_time`,
/// a number as ISO 8601.
std::string plain_text(filter::TargetValue value, bool is_time);

/// The same for a table, which has a label for a null and puts quotes around a blank string.
Cell table_cell(filter::TargetValue value, bool is_time);

/// Reads the JSON texts of a summary. For one thread.
class SummaryValues {
 public:
  /// The view ends with the next call.
  filter::TargetValue read(std::string_view json);

  /// As `table_cell`, but a string that would pass for another value keeps its quotes, since a
  /// summary counts `1` and `"1"` apart.
  Cell distinct_cell(std::string_view json);

 private:
  json::Parser parser_;
};

}  // namespace sluice::output
