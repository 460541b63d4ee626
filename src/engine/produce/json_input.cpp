#include <algorithm>

#include "base/core/strings.h"
#include "base/json/write.h"
#include "base/text/utf8.h"
#include "engine/produce/documents.h"
#include "engine/produce/input.h"
#include "engine/produce/layout.h"
#include "formats/export/export.h"

namespace sluice::produce {
namespace {

class ExportInput final : public RecordInput {
 public:
  explicit ExportInput(const InputContext& context) : lines_(context.feed, context.tick) {}

  Result<bool> next(InputRecord& record) override {
    const auto line = SLUICE_TRY(lines_.next_filled());
    if (!line) return false;
    record.reset(line->number);
    SLUICE_TRY(at_line(line->number, parse(line->bytes, record)));
    return true;
  }

 private:
  Result<> parse(std::string_view text, InputRecord& record) {
    if (!text::is_utf8(text)) {
      return fail(Fault::Invalid,
                  "an export is UTF-8, and this is not: it may be compressed, or saved in another "
                  "encoding");
    }
    return exports::read_export(parser_, *SLUICE_TRY(parser_.open(text)), record);
  }

  LineReader lines_;
  exports::EnvelopeParser parser_;
};

class JsonInput final : public RecordInput {
 public:
  explicit JsonInput(const InputContext& context)
      : documents_({context.feed, context.tick, Splitting::Text, context.options.encoding}),
        warner_(context.warner),
        options_(context.options) {}

  Result<bool> next(InputRecord& record) override {
    const auto document = SLUICE_TRY(documents_.next());
    if (!document) return false;
    record.reset(document->line);
    record.last_line = document->last_line;
    SLUICE_TRY(at_line(document->line, parse(document->text, record)));
    return true;
  }

 private:
  Result<> parse(std::string_view text, InputRecord& record) {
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
    if (layout_ == InputLayout::Records)
      return read_record(*SLUICE_TRY(parser_.open(root)), record);

    record.value.bytes = text;
    if (!text.contains('\n')) return {};
    compact_.clear();
    json::append_compact(compact_, root);
    record.value.bytes = compact_;
    return {};
  }

  static std::vector<std::string> names_in(json::Node root) {
    std::vector<std::string> names;
    if (root.kind() != json::Kind::Object) return names;
    for (const json::Node member : root.children()) names.emplace_back(member.name().text());
    return names;
  }

  /// Undoes the widening of kcat's raw bytes: each character becomes one byte again.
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

  Result<> narrow(InputRecord& record) {
    for (InputPayload* const payload : {&record.key, &record.value}) {
      if (!payload->bytes) continue;
      SLUICE_TRY(narrow(*payload->bytes));
      payload->exact = !text::is_utf8(*payload->bytes);
    }
    for (auto& [name, value] : record.headers) {
      SLUICE_TRY(narrow(name));
      if (value) SLUICE_TRY(narrow(*value));
    }
    return {};
  }

  Result<> read_record(const exports::Envelope& envelope, InputRecord& record) {
    if (!envelope.value.present()) {
      return fail(Fault::Invalid,
                  R"(there is no "value" or "payload", as there is in the first object; )"
                  "--as-values sends each object whole, as a value");
    }
    if (envelope.format) return exports::read_export(parser_, envelope, record);
    SLUICE_TRY(check_unknown_names("member", envelope.unknown_members, options_, warner_));
    record.key = SLUICE_TRY(read_payload(envelope, envelope.key, "key"));
    record.value = SLUICE_TRY(read_payload(envelope, envelope.value, "value"));
    SLUICE_TRY(parser_.read_details(envelope, record));
    return widened_.empty() ? Result<>() : narrow(record);
  }

  Result<InputPayload> read_payload(const exports::Envelope& envelope,
                                    const exports::PayloadMembers& members, std::string_view name) {
    // The null in its place would be sent as a tombstone.
    if (members.kcat_error) return fail(Fault::Invalid, "kcat could not decode this {}", name);
    InputPayload payload{.bytes = SLUICE_TRY(parser_.bytes_of(members, name))};
    if (members.serde && members.serde->kind() == json::Kind::String)
      payload.serde = members.serde->text();
    if (const exports::JsonMember& id = members.schema ? members.schema : members.kcat_schema)
      payload.schema_id = parse_integer<std::int32_t>(id->text());
    if (members.kcat_schema && payload.schema_id >= 0) payload.serde = "registry";
    if (members.size) payload.size = parse_integer<std::int64_t>(members.size->text());

    // Text with a note is what its serde could not read, so that serde cannot write it either.
    const auto is_about = [&](json::Node note) { return note.text().starts_with(name); };
    const bool fell_back = payload.serde == "string" && envelope.notes &&
                           std::ranges::any_of(envelope.notes->children(), is_about);
    payload.exact = fell_back || members.base64;
    return payload;
  }

  DocumentReader documents_;
  Warner& warner_;
  InputOptions options_;
  /// Unset until the first object has decided it.
  std::optional<InputLayout> layout_;
  exports::EnvelopeParser parser_;
  std::string widened_;
  std::string compact_;
};

}  // namespace

std::unique_ptr<RecordInput> json_input(const InputContext& context) {
  return std::make_unique<JsonInput>(context);
}

std::unique_ptr<RecordInput> export_input(const InputContext& context) {
  return std::make_unique<ExportInput>(context);
}

}  // namespace sluice::produce
