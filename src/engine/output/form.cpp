#include "engine/output/form.h"

#include <algorithm>

#include "engine/output/pieces.h"
#include "engine/output/tabular.h"
#include "formats/export/export.h"

namespace sluice::output {
namespace {

class ExportRenderer final : public scan::Renderer {
 public:
  Result<> render(record::RecordView& record, std::string& out) override {
    exports::append_export(out, record.topic(), record.offset(),
                           {.partition = record.partition(),
                            .timestamp = record.timestamp(),
                            .key = record.key().bytes(),
                            .value = record.value().bytes(),
                            .headers = SLUICE_TRY(record.headers())});
    return {};
  }
};

std::optional<Tabular> tabular_kind(const OutputChoice& choice) {
  if (choice.format) return std::nullopt;
  if (choice.name == "table") return Tabular::Table;
  if (choice.name == "json") return Tabular::Json;
  return choice.name == "csv" ? std::optional(Tabular::Csv) : std::nullopt;
}

std::unexpected<Error> refuse_choice(std::string_view member, std::string message) {
  return fail(Error{Fault::Invalid, std::move(message)}.with(ErrorField::Member, member));
}

Result<OutputFormat> summary_form(const OutputChoice& choice, const query::Search& search) {
  SLUICE_TRY(search.check());
  if (!choice.select.empty()) {
    return refuse_choice("select",
                         "--select chooses the columns of records, and a summary has no records");
  }
  const auto kind = tabular_kind(choice);
  if (!kind) {
    return refuse_choice(choice.format ? "format" : "form",
                         "a summary is printed with --output table, json or csv");
  }
  if (search.fields) return fields_form(*kind, choice.screen);
  return groups_form(*kind, choice.screen, search);
}

}  // namespace

OutputFormat export_form() { return form_of<ExportRenderer>(); }

Result<OutputFormat> choose_form(const OutputChoice& choice, const scan::ReadRequest& request) {
  const auto& [name, format, screen, select] = choice;
  const query::Search& search = request.search;
  if (search.summarises()) return summary_form(choice, search);
  if (!select.empty()) {
    if (const auto kind = tabular_kind(choice)) return select_form(*kind, screen, select);
    return refuse_choice("select", "--select goes with --output table, json or csv");
  }
  if (format) return template_form(screen, *format);
  if (name == "json") return json_form();
  if (name == "export") return export_form();
  if (name == "value") return value_form(screen);
  if (name == "csv") return csv_form(screen);
  if (name != "table")
    return fail(Fault::Invalid, "--output: expected table, json, value, csv or export");
  std::size_t longest_topic = 0;
  for (const std::string& topic : search.topics)
    longest_topic = std::max(longest_topic, topic.size());
  return table_form(screen, request.filter, search.filter.anywhere, search.may_span_topics(),
                    longest_topic);
}

}  // namespace sluice::output
