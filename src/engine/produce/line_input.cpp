#include <algorithm>

#include "base/core/strings.h"
#include "base/json/write.h"
#include "engine/produce/csv_row.h"
#include "engine/produce/documents.h"
#include "engine/produce/input.h"
#include "formats/export/export.h"

namespace sluice::produce {
namespace {

bool is_csv_heading(std::string_view line) {
  if (line.find_first_of(usual_delimiters) == std::string_view::npos) return false;
  while (!line.empty()) {
    const std::size_t end = std::min(line.find_first_of(usual_delimiters), line.size());
    const std::string name = ascii_lower(trim(line.substr(0, end)));
    if (name == "value" || name == R"("value")") return true;
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return false;
}

/// A form of input other than lines: how a refusal describes it, and its name for `--input`.
struct OtherForm {
  std::string_view description;
  std::string_view name;
};

/// The form that an input is plainly in when it starts with `text`.
std::optional<OtherForm> other_form(std::string_view text) {
  if (!json::starts_like_container(text))
    return is_csv_heading(text) ? std::optional(OtherForm{"CSV", "csv"}) : std::nullopt;
  exports::EnvelopeParser parser;
  const auto opened = parser.open(text);
  if (!opened) return std::nullopt;
  const exports::Envelope& envelope = **opened;
  if (!envelope.topic || !envelope.partition || !envelope.offset) return std::nullopt;
  if (InputRecord record; exports::read_export(parser, envelope, record))
    return OtherForm{"read --output export", "export"};
  if (envelope.key.serde && envelope.value.serde) return OtherForm{"read --output json", "json"};
  if (envelope.unknown_members.empty() && text.contains(R"("payload":)"))
    return OtherForm{"kcat -J", "json"};
  return std::nullopt;
}

class LineInput final : public RecordInput {
 public:
  explicit LineInput(const InputContext& context)
      : options_(context.options),
        lines_(context.feed, context.tick, options_.binary ? Splitting::Binary : Splitting::Text,
               options_.encoding) {}

  Result<bool> next(InputRecord& record) override {
    const std::string& delimiter = options_.key_delimiter;
    const auto line = SLUICE_TRY(lines_.next_filled(delimiter));
    if (!line) return false;
    SLUICE_TRY(lines_.check_text(*line));
    SLUICE_TRY(check_ending(*line));
    record.reset(line->number);
    std::string_view text = line->bytes;

    const bool first = std::exchange(first_, false);
    if (first && !options_.chosen && !options_.binary && delimiter.empty())
      holds_json_ = json::starts_like_container(text);
    if (holds_json_ && json::starts_like_container(text) && !ValueScanner().end_in(text))
      text = SLUICE_TRY(take_spread_object(text, record));
    if (first && !options_.chosen) SLUICE_TRY(check_meant(text, record.line));

    if (!delimiter.empty()) {
      const std::size_t at = text.find(delimiter);
      if (at == std::string_view::npos)
        return fail(at_line(record.line, {Fault::Invalid, "the key delimiter is missing"}));
      record.key.bytes = text.substr(0, at);
      text.remove_prefix(at + delimiter.size());
    }
    record.value.bytes = text;
    return true;
  }

 private:
  /// Among lines that end in LF, a lone CR may as well be part of a value.
  Result<> check_ending(const Line& line) {
    if (line.ending.empty()) return {};
    const bool lone = line.ending == "\r";
    if (std::exchange(lone_returns_, lone).value_or(lone) == lone) return {};
    return fail(at_line(line.number, {Fault::Invalid,
                                      "the input has both LF and a lone CR; with --binary, only LF "
                                      "ends a line"}));
  }

  /// The object that starts on this line and ends on a later one, without its layout.
  Result<std::string_view> take_spread_object(std::string_view rest, InputRecord& record) {
    const auto refuse = [&](std::string_view why) {
      return fail(Fault::Invalid, "line {}: {}; --input lines sends each line as a value",
                  record.line, why);
    };
    if (trim(rest).starts_with('[')) {
      return refuse(
          "this looks like a JSON array over several lines: --input json sends each element, and "
          "--value @FILE the whole");
    }
    const InputDocument document = SLUICE_TRY(take_document(lines_, rest, record.line, spread_));
    record.last_line = document.last_line;
    const auto root = exports::parse_input(document.text, parser_);
    if (!root) return refuse(root.error().message);
    if (!trim(rest).empty()) return refuse("more follows the JSON object on its last line");
    compact_.clear();
    json::append_compact(compact_, *root);
    return compact_;
  }

  [[nodiscard]] Result<> check_meant(std::string_view text, std::uint64_t number) const {
    const auto form = other_form(text);
    // A key delimiter says what the commas are.
    if (!form || (form->name == "csv" && !options_.key_delimiter.empty())) return {};
    return fail(Fault::Invalid,
                "line {}: this looks like {}, whose records --input {} would send; --input lines "
                "sends each line whole, as a value",
                number, form->description, form->name);
  }

  InputOptions options_;
  LineReader lines_;
  bool first_ = true;
  bool holds_json_ = false;
  /// Whether lines end in a lone CR, once one has ended.
  std::optional<bool> lone_returns_;
  json::Parser parser_;
  std::string spread_;
  std::string compact_;
};

}  // namespace

std::unique_ptr<RecordInput> line_input(const InputContext& context) {
  return std::make_unique<LineInput>(context);
}

}  // namespace sluice::produce
