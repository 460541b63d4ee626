#include <vector>

#include "engine/output/pieces.h"

namespace sluice::output {
namespace {

/// Fixed text, then a token. The last step has no token.
struct Step {
  std::string text;
  char token = '\0';
};

Result<std::vector<Step>> parse(std::string_view rest) {
  std::vector<Step> steps(1);
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next != '%') {
      steps.back().text += next == '\\' ? take_escape(rest) : next;
      continue;
    }
    if (rest.empty() || !std::string_view("sSRkKhtpoT%").contains(rest.front())) {
      return fail(Fault::Invalid,
                  "-f: unknown token %{}; the tokens are %s %S %R %k %K %h %t %p %o %T and %%",
                  rest.substr(0, 1));
    }
    steps.back().token = rest.front();
    steps.emplace_back();
    rest.remove_prefix(1);
  }
  return steps;
}

class TemplateRenderer final : public scan::Renderer {
 public:
  TemplateRenderer(Terminal screen, std::vector<Step> steps)
      : screen_(screen), steps_(std::move(steps)) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    for (const Step& step : steps_) {
      out += step.text;
      SLUICE_TRY(append_token(step.token, record, out));
    }
    return {};
  }

 private:
  Result<> append_token(char token, record::RecordView& record, std::string& out) const {
    switch (token) {
      case 's':
        return append_payload(record.value(), out);
      case 'k':
        return append_payload(record.key(), out);
      case 'h':
        return append_headers(record, out);
      case 'S':
        append_integer(out, size_of(record.value().bytes()));
        break;
      case 'K':
        append_integer(out, size_of(record.key().bytes()));
        break;
      case 'R': {
        std::string size;
        append_big_endian(size, static_cast<std::int32_t>(size_of(record.value().bytes())));
        append_for(screen_, out, size);
        break;
      }
      case 't':
        append_for(screen_, out, record.topic());
        break;
      case 'p':
        append_integer(out, record.partition());
        break;
      case 'o':
        append_integer(out, record.offset());
        break;
      case 'T':
        append_integer(out, record.timestamp());
        break;
      case '%':
        out += '%';
        break;
      default:
        break;
    }
    return {};
  }

  /// Prints a `string` payload as kcat does: its stored bytes, even those that are not UTF-8.
  Result<> append_payload(record::Payload& payload, std::string& out) const {
    const record::DecodedText& decoded = *SLUICE_TRY(payload.decode());
    const bool is_string = decoded.serde == serde::string_serde()->name();
    append_for(screen_, out, (is_string ? payload.bytes() : decoded.text).value_or(""));
    return {};
  }

  Result<> append_headers(record::RecordView& record, std::string& out) const {
    const auto headers = SLUICE_TRY(record.headers());
    for (const wire::RawHeader& header : headers) {
      if (&header != headers.data()) out += ',';
      append_for(screen_, out, header.name);
      append_for(screen_, out += '=', header.value.value_or("NULL"));
    }
    return {};
  }

  Terminal screen_;
  std::vector<Step> steps_;
};

}  // namespace

Result<OutputFormat> template_form(Terminal screen, std::string_view format) {
  return form_of<TemplateRenderer>(screen, SLUICE_TRY(parse(format)));
}

}  // namespace sluice::output
