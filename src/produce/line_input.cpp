#include <algorithm>

#include "base/strings.h"
#include "produce/export.h"
#include "produce/input.h"
#include "produce/line_reader.h"

namespace sluice::produce {
namespace {

/// The form of `sluice read` that printed `line`, if one did.
std::optional<std::string_view> printed_form(std::string_view line) {
  EnvelopeParser parser;
  const auto opened = parser.open(line);
  if (!opened) return std::nullopt;
  const Envelope& envelope = **opened;
  if (!envelope.topic || !envelope.partition || !envelope.offset) return std::nullopt;
  if (Draft draft; read_export(parser, envelope, draft)) return "export";
  if (envelope.key.serde && envelope.value.serde) return "json";
  return std::nullopt;
}

bool is_from_kcat(std::string_view line) {
  EnvelopeParser parser;
  const auto opened = parser.open(line);
  return opened && (*opened)->topic && (*opened)->partition && (*opened)->offset &&
         line.contains(R"("payload":)");
}

bool is_csv_heading(std::string_view line) {
  if (json::starts_like_container(line)) return false;
  while (!line.empty()) {
    const std::size_t end = std::min(line.find_first_of(",;\t|"), line.size());
    const std::string name = ascii_lower(trim(line.substr(0, end)));
    if (name == "value" || name == R"("value")") return true;
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return false;
}

class LineInput final : public Input {
 public:
  LineInput(Intake intake, LineOptions options)
      : lines_(intake.feed, intake.tick, options.binary ? Splitting::Binary : Splitting::Text),
        warner_(intake.warner),
        options_(std::move(options)) {}

  Result<bool> next(Draft& draft) override {
    const std::string& delimiter = options_.key_delimiter;
    const auto line = SLUICE_TRY(lines_.next_filled(delimiter));
    if (!line) return false;
    std::string_view text = SLUICE_TRY(lines_.text_of(*line, warner_));
    if (std::exchange(first_, false)) SLUICE_TRY(check_meant(text, line->number));

    draft.reset(line->number);
    if (!delimiter.empty()) {
      const std::size_t at = text.find(delimiter);
      if (at == std::string_view::npos)
        return fail(at_line(line->number, {Fault::Invalid, "the key delimiter is missing"}));
      draft.key.bytes = text.substr(0, at);
      text.remove_prefix(at + delimiter.size());
    }
    draft.value.bytes = text;
    return true;
  }

 private:
  Result<> check_meant(std::string_view text, std::uint64_t number) {
    const auto form = printed_form(text);
    if (!form) {
      if (options_.chosen) return {};
      if (is_from_kcat(text))
        warner_.warn("this looks like kcat -J, whose records --input json would send");
      if (is_csv_heading(text))
        warner_.warn("this looks like CSV, whose records --input csv would send");
      return {};
    }
    const std::string doubt =
        formatted("this looks like read --output {0}, whose records --input {0} would send", *form);
    if (!options_.chosen) {
      return fail(at_line(
          number, {Fault::Invalid, doubt + "; --input lines sends each line whole, as a value"}));
    }
    warner_.warn(doubt);
    return {};
  }

  LineReader lines_;
  Warner& warner_;
  LineOptions options_;
  bool first_ = true;
};

}  // namespace

std::unique_ptr<Input> line_input(Intake intake, LineOptions options) {
  return std::make_unique<LineInput>(intake, std::move(options));
}

}  // namespace sluice::produce
