#include "base/core/base64.h"
#include "engine/output/cell.h"
#include "engine/output/pieces.h"
#include "formats/export/csv_cell.h"

namespace sluice::output {
namespace {

class CsvRenderer final : public scan::Renderer {
 public:
  explicit CsvRenderer(Terminal screen) : screen_(screen) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    append_csv_cell(screen_, out, record.topic());
    append_integer(out += ',', record.partition());
    append_integer(out += ',', record.offset());
    append_integer(out += ',', record.timestamp());
    SLUICE_TRY(append_payload(out += ',', record.key()));
    SLUICE_TRY(append_payload(out += ',', record.value()));
    out += ',';
    if (const auto headers = SLUICE_TRY(record.headers()); !headers.empty()) {
      headers_.clear();
      append_json_headers(headers_, headers);
      append_csv_cell(screen_, out, headers_);
    }
    out += '\n';
    return {};
  }

 private:
  Result<> append_payload(std::string& out, record::Payload& payload) const {
    const record::DecodedText& decoded = *SLUICE_TRY(payload.decode());
    if (is_repaired(payload.bytes(), decoded)) {
      out.append(exports::binary_cell_mark).append(base64_encode(payload.bytes().value_or("")));
    } else {
      append_csv_cell(screen_, out, decoded.text);
    }
    return {};
  }

  Terminal screen_;
  std::string headers_;
};

}  // namespace

void append_csv_cell(Terminal screen, std::string& out, std::optional<std::string_view> cell) {
  if (!cell) return;
  // Some spreadsheets split at semicolons or tabs too.
  const bool quoted = cell->empty() || cell->find_first_of("\",;\t\r\n") != std::string_view::npos;
  if (quoted) out += '"';
  if (exports::needs_formula_guard(*cell)) out += '\'';
  for (auto at = cell->find('"'); at != std::string_view::npos; at = cell->find('"')) {
    append_for(screen, out, cell->substr(0, at));
    out += "\"\"";
    cell->remove_prefix(at + 1);
  }
  append_for(screen, out, *cell);
  if (quoted) out += '"';
}

void append_csv_value(Terminal screen, std::string& out, filter::TargetValue value, bool is_time) {
  if (value.kind == json::Kind::Null) return;
  if (value.kind == json::Kind::String) {
    append_csv_cell(screen, out, value.text);
  } else if (value.kind == json::Kind::Number && !is_time) {
    out += value.text;
  } else {
    append_csv_cell(screen, out, plain_text(value, is_time));
  }
}

OutputFormat with_csv_heading(OutputFormat form, Terminal screen,
                              const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    append_csv_cell(screen, form.heading, name);
    form.heading += &name == &names.back() ? '\n' : ',';
  }
  form.heading_when_empty = true;
  return form;
}

OutputFormat csv_form(Terminal screen) {
  return with_csv_heading(form_of<CsvRenderer>(screen), screen,
                          {"topic", "partition", "offset", "timestamp", "key", "value", "headers"});
}

}  // namespace sluice::output
