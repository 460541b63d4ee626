#include "engine/output/form.h"

namespace sluice::output {

Result<OutputFormat> choose_form(const OutputChoice& choice, const filter::CompiledFilter& filter,
                                 bool anywhere, bool many_topics) {
  const auto& [name, format, screen] = choice;
  if (format) return template_form(screen, *format);
  if (name == "json") return json_form();
  if (name == "export") return export_form();
  if (name == "value") return value_form(screen);
  if (name == "csv") return csv_form(screen);
  if (name != "table")
    return fail(Fault::Invalid, "--output: expected table, json, value, csv or export");
  return table_form(screen, filter, anywhere, many_topics);
}

}  // namespace sluice::output
