#include "engine/output/form.h"

#include "engine/output/pieces.h"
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

}  // namespace

OutputFormat export_form() { return form_of<ExportRenderer>(); }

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
