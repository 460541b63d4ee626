#include "base/json/write.h"
#include "engine/output/pieces.h"
#include "engine/record/record.h"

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
    append_content(out += R"(,"key":)", record.key(), key);
    append_content(out += R"(,"value":)", record.value(), value);
    append_json_headers(out += R"(,"headers":)", SLUICE_TRY(record.headers()));
    out.append(R"(,"keySerde":")")
        .append(key.serde)
        .append(R"(","valueSerde":")")
        .append(value.serde);
    append_integer(out += R"(","keySize":)", size_of(record.key().bytes()));
    append_integer(out += R"(,"valueSize":)", size_of(record.value().bytes()));
    append_schema_id(out += R"(,"keySchemaId":)", key);
    append_schema_id(out += R"(,"valueSchemaId":)", value);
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
  static void append_content(std::string& out, record::Payload& field, const DecodedText& content) {
    if (!content.text) {
      out += "null";
    } else if (!append_if_container(out, field, *content.text)) {
      json::append_string(out, *content.text);
    }
  }

  static void append_schema_id(std::string& out, const DecodedText& content) {
    if (content.schema_id) {
      append_integer(out, *content.schema_id);
    } else {
      out += "null";
    }
  }

  static void append_note(std::string& out, std::string_view side, const DecodedText& content) {
    if (content.note.empty()) return;
    if (!out.ends_with('[')) out += ',';
    json::append_string(out, std::string(side).append(content.note));
  }

  static void append_raw(std::string& out, std::string_view name, NullableBytes bytes,
                         const DecodedText& content) {
    if (is_repaired(bytes, content)) append_base64_if_binary(out, name, bytes);
  }
};

}  // namespace

OutputFormat json_form() { return form_of<JsonRenderer>(); }

}  // namespace sluice::output
