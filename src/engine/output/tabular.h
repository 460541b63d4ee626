#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/output/form.h"

// The forms of groups, of fields and of chosen columns, among which `choose_form` picks.

namespace sluice::output {

/// The forms that have columns.
enum class Tabular { Table, Json, Csv };

/// `search` has to group.
Result<OutputFormat> groups_form(Tabular kind, Terminal screen, const query::Search& search);
OutputFormat fields_form(Tabular kind, Terminal screen);
/// One line for each record, with a column for each of `targets`.
Result<OutputFormat> select_form(Tabular kind, Terminal screen,
                                 const std::vector<std::string>& targets);

/// The last line of a summary that is not of the whole range. It has no comma, so CSV takes it too.
inline constexpr std::string_view partial_notice =
    "Partial: the read stopped at a ceiling before the end of its range.";

/// A renderer of groups or of fields.
class SummaryRenderer : public scan::Renderer {
 public:
  Result<> render(record::RecordView& /*record*/, std::string& /*out*/) final {
    return fail(Fault::Invalid, "this output takes a summary, and not records");
  }
};

}  // namespace sluice::output
