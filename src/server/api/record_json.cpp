#include "server/api/record_json.h"

#include "base/json/write.h"
#include "base/text/utf8.h"
#include "engine/output/pieces.h"

namespace sluice::server {
namespace {

/// What a header weighs beside its bytes, so that empty ones cannot be endless.
constexpr std::size_t header_weight = 24;

/// Whole characters, up to `size` bytes.
Bytes start_of(Bytes text, std::size_t size) {
  if (text.size() <= size) return text;
  for (int back = 0; back < 3 && size > 0 && text::is_continuation(text[size]); ++back) --size;
  return text.substr(0, size);
}

/// Says whether it was cut.
Result<bool> append_field(std::string& out, std::string_view side, record::Payload& field,
                          std::size_t preview) {
  const record::DecodedText& content = *SLUICE_TRY(field.decode());
  const auto member = [&](std::string_view suffix) -> std::string& {
    return out.append(",\"").append(side).append(suffix).append("\":");
  };
  if (content.text) {
    json::append_string(member(""), start_of(*content.text, preview));
  } else {
    member("") += "null";
  }
  json::append_string(member("Serde"), content.serde);
  append_integer(member("Size"), output::size_of(field.bytes()));
  if (content.schema_id) append_integer(member("SchemaId"), *content.schema_id);
  if (!content.note.empty()) json::append_string(member("Note"), content.note);
  return content.text && content.text->size() > preview;
}

/// Says whether they were cut.
bool append_headers(std::string& out, std::span<const wire::RawHeader> headers, std::size_t room) {
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const auto& [name, value] = headers[i];
    const std::size_t weight = header_weight + name.size() + value.value_or("").size();
    if (weight <= room) {
      room -= weight;
      continue;
    }
    std::vector<wire::RawHeader> shown(headers.begin(),
                                       headers.begin() + static_cast<std::ptrdiff_t>(i));
    if (value && name.size() < room) shown.push_back({name, start_of(*value, room - name.size())});
    output::append_json_headers(out, shown);
    return true;
  }
  output::append_json_headers(out, headers);
  return false;
}

}  // namespace

Result<> append_record_members(std::string& out, record::RecordView& record, std::size_t preview) {
  json::append_string(out += R"("topic":)", record.topic());
  append_integer(out += R"(,"partition":)", record.partition());
  append_integer(out += R"(,"offset":)", record.offset());
  append_integer(out += R"(,"timestamp":)", record.timestamp());
  std::string cut;
  if (SLUICE_TRY(append_field(out, "key", record.key(), preview))) cut += R"(,"key")";
  if (SLUICE_TRY(append_field(out, "value", record.value(), preview))) cut += R"(,"value")";
  out += R"(,"headers":)";
  if (append_headers(out, SLUICE_TRY(record.headers()), preview)) cut += R"(,"headers")";
  if (!cut.empty()) out.append(R"(,"cut":[)").append(cut, 1) += ']';
  return {};
}

}  // namespace sluice::server
