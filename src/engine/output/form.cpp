#include "engine/output/form.h"

#include "base/core/strings.h"

namespace sluice::output {

Result<OutputFormat> choose_form(const OutputChoice& choice, const scan::ReadRequest& request,
                                 bool anywhere) {
  const auto& [name, format, screen] = choice;
  if (format) return template_form(screen, *format);
  if (name == "json") return json_form();
  if (name == "export") return export_form();
  if (name == "value") return value_form(screen);
  if (name == "csv") return csv_form(screen);
  if (name != "table")
    return fail(Fault::Invalid, "--output: expected table, json, value, csv or export");
  const bool show_topic = request.topics.size() != 1 || is_glob(request.topics.front());
  return table_form(screen, request.filter, anywhere, show_topic);
}

}  // namespace sluice::output
