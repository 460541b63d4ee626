#include "base/json/write.h"
#include "engine/output/pieces.h"
#include "formats/export/export.h"

namespace sluice::output {
namespace {

using record::DecodedText;

class JsonRenderer final : public scan::Renderer {
 public:
  Result<> render(record::RecordView& record, std::string& out) override {
    const DecodedText& key = *SLUICE_TRY(record.key().decode());
    const DecodedText& value = *SLUICE_TRY(record.value().decode());
    out += R"({"topic":)";
    json::append_string(out, record.topic());
    append_integer(out += R"(,"partition":)", record.partition());
    append_integer(out += R"(,"offset":)", record.offset());
    append_integer(out += R"(,"timestamp":)", record.timestamp());
    append_payload(out += R"(,"key":)", record.key(), key);
    append_payload(out += R"(,"value":)", record.value(), value);
    append_json_headers(out += R"(,"headers":)", SLUICE_TRY(record.headers()));
    out.append(R"(,"keySerde":")")
        .append(key.serde)
        .append(R"(","valueSerde":")")
        .append(value.serde);
    append_integer(out += R"(","keySize":)", size_of(record.key().bytes()));
    append_integer(out += R"(,"valueSize":)", size_of(record.value().bytes()));
    exports::append_number(out += R"(,"keySchemaId":)", key.schema_id);
    exports::append_number(out += R"(,"valueSchemaId":)", value.schema_id);
    out += R"(,"notes":[)";
    append_note(out, "key: ", key);
    append_note(out, "value: ", value);
    out += ']';
    append_raw(out, "key", record.key().bytes(), key);
    append_raw(out, "value", record.value().bytes(), value);
    out += record.masked() ? ",\"masked\":true}\n" : "}\n";
    return {};
  }

 private:
  static void append_payload(std::string& out, record::Payload& payload,
                             const DecodedText& decoded) {
    if (!decoded.text) {
      out += "null";
    } else if (!append_if_container(out, payload, *decoded.text)) {
      json::append_string(out, *decoded.text);
    }
  }

  static void append_note(std::string& out, std::string_view side, const DecodedText& decoded) {
    if (decoded.note.empty()) return;
    if (!out.ends_with('[')) out += ',';
    json::append_string(out, std::string(side).append(decoded.note));
  }

  static void append_raw(std::string& out, std::string_view name, NullableBytes bytes,
                         const DecodedText& decoded) {
    if (is_repaired(bytes, decoded)) append_base64_if_binary(out, name, bytes);
  }
};

}  // namespace

OutputFormat json_form() { return form_of<JsonRenderer>(); }

}  // namespace sluice::output
