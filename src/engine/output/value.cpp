#include "engine/output/pieces.h"

namespace sluice::output {
namespace {

class ValueRenderer final : public scan::Renderer {
 public:
  explicit ValueRenderer(Terminal screen) : screen_(screen) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    const record::DecodedText& decoded = *SLUICE_TRY(record.value().decode());
    const NullableBytes bytes = record.value().bytes();
    // Bytes that are not UTF-8 are passed on as they are.
    const bool raw = is_repaired(bytes, decoded);
    const std::string_view text = (raw ? bytes : decoded.text).value_or("");
    if (!text.contains('\n') && !text.contains('\r')) {
      append_for(screen_, out, text);
    } else if (raw || !append_if_container(out, record.value(), text)) {
      append_on_one_line(out, text);
    }
    out += '\n';
    return {};
  }

 private:
  void append_on_one_line(std::string& out, std::string_view text) const {
    for (auto at = text.find_first_of("\r\n"); at != std::string_view::npos;
         at = text.find_first_of("\r\n")) {
      append_for(screen_, out, text.substr(0, at));
      out += text[at] == '\n' ? "\\n" : "\\r";
      text.remove_prefix(at + 1);
    }
    append_for(screen_, out, text);
  }

  Terminal screen_;
};

}  // namespace

OutputFormat value_form(Terminal screen) { return form_of<ValueRenderer>(screen); }

}  // namespace sluice::output
