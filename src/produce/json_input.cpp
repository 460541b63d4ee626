#include <algorithm>

#include "base/strings.h"
#include "produce/export.h"
#include "produce/input.h"
#include "produce/line_reader.h"
#include "text/utf8.h"

namespace sluice::produce {
namespace {

/// An input with a JSON object on each line.
class ObjectInput : public Input {
 public:
  explicit ObjectInput(Intake intake) : lines_(intake.feed, intake.tick) {}

  Result<bool> next(Draft& draft) final {
    const auto line = SLUICE_TRY(lines_.next_filled());
    if (!line) return false;
    draft.reset(line->number);
    const auto read = parse(SLUICE_TRY(text_of(*line, lines_)), draft);
    if (!read) return fail(at_line(line->number, read.error()));
    return true;
  }

 private:
  virtual Result<std::string_view> text_of(const Line& line, LineReader& lines) = 0;
  virtual Result<> parse(std::string_view text, Draft& draft) = 0;

  LineReader lines_;
};

class ExportInput final : public ObjectInput {
 public:
  using ObjectInput::ObjectInput;

 private:
  /// A guess at the encoding would be a guess at the records' bytes.
  Result<std::string_view> text_of(const Line& line, LineReader& /*lines*/) override {
    if (text::is_utf8(line.bytes)) return line.bytes;
    return fail(at_line(line.number, {Fault::Invalid,
                                      "an export is UTF-8, and this is not: it may be compressed, "
                                      "or saved in another encoding"}));
  }

  Result<> parse(std::string_view text, Draft& draft) override {
    return read_export(parser_, *SLUICE_TRY(parser_.open(text)), draft);
  }

  EnvelopeParser parser_;
};

class JsonInput final : public ObjectInput {
 public:
  explicit JsonInput(Intake intake) : ObjectInput(intake), warner_(intake.warner) {}

 private:
  /// kcat copies a record's bytes into its JSON whether they are UTF-8 or not. Such a line is
  /// parsed with one character for each byte.
  Result<std::string_view> text_of(const Line& line, LineReader& lines) override {
    widened_.clear();
    const Bytes bytes = line.bytes;
    if (text::is_utf8(bytes) || !bytes.contains(R"(,"broker":)") ||
        !bytes.contains(R"(,"payload":)")) {
      return lines.text_of(line, warner_);
    }
    for (const char byte : bytes) text::append_utf8(widened_, static_cast<unsigned char>(byte));
    return widened_;
  }

  Result<> narrow(Bytes& wide) {
    std::string bytes;
    while (!wide.empty()) {
      const text::CodePoint next = text::decode_utf8(wide);
      if (next.value > 0xFF) return fail(Fault::Invalid, "this is not UTF-8");
      bytes += static_cast<char>(next.value);
      wide.remove_prefix(next.size);
    }
    wide = parser_.keep(std::move(bytes));
    return {};
  }

  Result<> narrow(Draft& draft) {
    for (Content* const content : {&draft.key, &draft.value}) {
      if (!content->bytes) continue;
      SLUICE_TRY(narrow(*content->bytes));
      content->exact = !text::is_utf8(*content->bytes);
    }
    for (auto& [name, value] : draft.headers) {
      SLUICE_TRY(narrow(name));
      if (value) SLUICE_TRY(narrow(*value));
    }
    return {};
  }

  Result<> parse(std::string_view text, Draft& draft) override {
    const Envelope& envelope = *SLUICE_TRY(parser_.open(text));
    if (!envelope.value.present()) {
      return fail(Fault::Invalid,
                  R"(there is no "value" or "payload"; --input lines sends each line as a value)");
    }
    if (envelope.format) return read_export(parser_, envelope, draft);
    for (const std::string_view name : envelope.strangers) {
      warner_.warn_of_field(
          formatted("the member {} is no part of a record, and was left out", name));
    }
    draft.key = SLUICE_TRY(read_content(envelope, envelope.key, "key"));
    draft.value = SLUICE_TRY(read_content(envelope, envelope.value, "value"));
    SLUICE_TRY(parser_.read_details(envelope, draft));
    return widened_.empty() ? Result<>() : narrow(draft);
  }

  Result<Content> read_content(const Envelope& envelope, const Carrier& carrier,
                               std::string_view name) {
    // The null in its place would be sent as a tombstone.
    if (carrier.kcat_error) return fail(Fault::Invalid, "kcat could not decode this {}", name);
    Content content{.bytes = SLUICE_TRY(parser_.bytes_of(carrier, name))};
    if (carrier.serde && carrier.serde->kind() == json::Kind::String)
      content.serde = carrier.serde->text();
    if (const Member& id = carrier.schema ? carrier.schema : carrier.kcat_schema)
      content.schema_id = parse_integer<std::int32_t>(id->text());
    if (carrier.kcat_schema && content.schema_id >= 0) content.serde = "registry";
    if (carrier.size) content.size = parse_integer<std::int64_t>(carrier.size->text());

    // Text with a note is what its serde could not read, so that serde cannot write it either.
    const auto is_about = [&](json::Node note) { return note.text().starts_with(name); };
    const bool fell_back = content.serde == "string" && envelope.notes &&
                           std::ranges::any_of(envelope.notes->children(), is_about);
    content.exact = fell_back || carrier.base64;
    return content;
  }

  Warner& warner_;
  EnvelopeParser parser_;
  std::string widened_;
};

}  // namespace

std::unique_ptr<Input> json_input(Intake intake) { return std::make_unique<JsonInput>(intake); }

std::unique_ptr<Input> export_input(Intake intake) { return std::make_unique<ExportInput>(intake); }

}  // namespace sluice::produce
