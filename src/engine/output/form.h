#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/filter/filter.h"
#include "engine/scan/request.h"
#include "engine/scan/sink.h"
#include "sluice/result.h"

namespace sluice::output {

/// A way of printing records or a summary. Each worker thread makes its own renderer from it.
struct OutputFormat {
  /// Printed before the first record.
  std::string heading;
  /// Whether the heading is printed even when no record follows.
  bool heading_when_empty = false;
  /// Unset when records are only counted.
  std::function<std::unique_ptr<scan::Renderer>()> renderer;
  /// Set with `OutputChoice::select`: the indexes of the targets that no rendered record has had.
  std::function<std::vector<std::int64_t>()> blank_columns;
};

/// Where the output goes. On a terminal, no control character from a record is printed raw.
struct Terminal {
  bool terminal = false;
  bool colour = false;
  /// The columns that a table has to fit. 0 when that is not known.
  std::size_t width = 0;
};

OutputFormat json_form();
/// Lines of the export format: the stored bytes, with no serde.
OutputFormat export_form();
OutputFormat value_form(Terminal screen);
OutputFormat csv_form(Terminal screen);
/// `filter` says what to colour: in the value, or with `anywhere` in keys and headers too.
/// `longest_topic` is the length of the longest name that is known before the read.
OutputFormat table_form(Terminal screen, const filter::CompiledFilter& filter, bool anywhere,
                        bool show_topic, std::size_t longest_topic = 0);
/// `format` has kcat's tokens and escapes.
Result<OutputFormat> template_form(Terminal screen, std::string_view format);

/// A form as a user names it.
struct OutputChoice {
  /// table, json, value, csv or export.
  std::string name;
  /// A template with kcat's tokens. When it is set, `name` is ignored.
  std::optional<std::string> format;
  Terminal screen;
  /// Targets to print of each record, in place of all of it.
  std::vector<std::string> select;
};

/// The form that `choice` names, for what `request` gives: records, groups or fields. A summary and
/// `select` take only table, json and csv.
Result<OutputFormat> choose_form(const OutputChoice& choice, const scan::ReadRequest& request);

}  // namespace sluice::output
