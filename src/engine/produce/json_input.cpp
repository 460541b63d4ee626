#include <algorithm>

#include "base/core/strings.h"
#include "base/json/write.h"
#include "base/text/utf8.h"
#include "engine/produce/documents.h"
#include "engine/produce/export.h"
#include "engine/produce/input.h"
#include "engine/produce/layout.h"

namespace sluice::produce {
namespace {

class ExportInput final : public RecordInput {
 public:
  explicit ExportInput(const InputContext& intake) : lines_(intake.feed, intake.tick) {}

  Result<bool> next(InputRecord& draft) override {
    const auto line = SLUICE_TRY(lines_.next_filled());
    if (!line) return false;
    draft.reset(line->number);
    if (const auto read = parse(line->bytes, draft); !read)
      return fail(at_line(line->number, read.error()));
    return true;
  }

 private:
  Result<> parse(std::string_view text, InputRecord& draft) {
    if (!text::is_utf8(text)) {
      return fail(Fault::Invalid,
                  "an export is UTF-8, and this is not: it may be compressed, or saved in another "
                  "encoding");
    }
    return read_export(parser_, *SLUICE_TRY(parser_.open(text)), draft);
  }

  LineReader lines_;
  EnvelopeParser parser_;
};

class JsonInput final : public RecordInput {
 public:
  explicit JsonInput(const InputContext& intake)
      : documents_({intake.feed, intake.tick, Splitting::Text, intake.options.encoding}),
        warner_(intake.warner),
        options_(intake.options) {}

  Result<bool> next(InputRecord& draft) override {
    const auto document = SLUICE_TRY(documents_.next());
    if (!document) return false;
    draft.reset(document->line);
    draft.last_line = document->last_line;
    if (const auto read = parse(document->text, draft); !read)
      return fail(at_line(document->line, read.error()));
    return true;
  }

 private:
  Result<> parse(std::string_view text, InputRecord& draft) {
    // The raw bytes in a line of kcat's are parsed with one character for each.
    widened_.clear();
    if (layout_ != InputLayout::Values && !text::is_utf8(text)) {
      for (const char byte : text) text::append_utf8(widened_, static_cast<unsigned char>(byte));
    }
    const json::Node root = SLUICE_TRY(parser_.parse(widened_.empty() ? text : widened_));
    if (root.kind() != json::Kind::Object && !documents_.in_array() && !options_.as_values) {
      return fail(Fault::Invalid,
                  "this is not a JSON object; --input lines sends each line as a value");
    }
    if (!layout_) layout_ = SLUICE_TRY(layout_of(names_in(root), options_));
    if (layout_ == InputLayout::Records) return read_record(*SLUICE_TRY(parser_.open(root)), draft);

    draft.value.bytes = text;
    if (!text.contains('\n')) return {};
    compact_.clear();
    json::append_compact(compact_, root);
    draft.value.bytes = compact_;
    return {};
  }

  static std::vector<std::string> names_in(json::Node root) {
    std::vector<std::string> names;
    if (root.kind() != json::Kind::Object) return names;
    for (const json::Node member : root.children()) names.emplace_back(member.name().text());
    return names;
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

  Result<> narrow(InputRecord& draft) {
    for (InputPayload* const content : {&draft.key, &draft.value}) {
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

  Result<> read_record(const Envelope& envelope, InputRecord& draft) {
    if (!envelope.value.present()) {
      return fail(Fault::Invalid,
                  R"(there is no "value" or "payload", as there is in the first object; )"
                  "--as-values sends each object whole, as a value");
    }
    if (envelope.format) return read_export(parser_, envelope, draft);
    SLUICE_TRY(check_strangers("member", envelope.strangers, options_, warner_));
    draft.key = SLUICE_TRY(read_content(envelope, envelope.key, "key"));
    draft.value = SLUICE_TRY(read_content(envelope, envelope.value, "value"));
    SLUICE_TRY(parser_.read_details(envelope, draft));
    return widened_.empty() ? Result<>() : narrow(draft);
  }

  Result<InputPayload> read_content(const Envelope& envelope, const PayloadMembers& carrier,
                                    std::string_view name) {
    // The null in its place would be sent as a tombstone.
    if (carrier.kcat_error) return fail(Fault::Invalid, "kcat could not decode this {}", name);
    InputPayload content{.bytes = SLUICE_TRY(parser_.bytes_of(carrier, name))};
    if (carrier.serde && carrier.serde->kind() == json::Kind::String)
      content.serde = carrier.serde->text();
    if (const JsonMember& id = carrier.schema ? carrier.schema : carrier.kcat_schema)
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

  DocumentReader documents_;
  Warner& warner_;
  InputOptions options_;
  /// The first object decides it.
  std::optional<InputLayout> layout_;
  EnvelopeParser parser_;
  std::string widened_;
  std::string compact_;
};

}  // namespace

std::unique_ptr<RecordInput> json_input(const InputContext& intake) {
  return std::make_unique<JsonInput>(intake);
}

std::unique_ptr<RecordInput> export_input(const InputContext& intake) {
  return std::make_unique<ExportInput>(intake);
}

}  // namespace sluice::produce
