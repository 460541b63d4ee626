// Decodes lines of hex and answers each with a line of JSON: what it holds, and its bytes again.
//
//   request|response KEY VERSION HEX
//   batch|old 0 0 HEX

#include <iostream>
#include <stdexcept>

#include "base/core/strings.h"
#include "hex.h"
#include "kafka/protocol/batch_builder.h"
#include "kafka/protocol/compression.h"
#include "kafka/protocol/frame.h"
#include "kafka/protocol/layout.h"
#include "kafka/protocol/old_formats.h"

namespace {

using namespace sluice;
using namespace sluice::wire;

std::string hex(NullableBytes bytes) { return bytes ? '"' + to_hex(*bytes) + '"' : "null"; }

std::string list(const std::vector<std::string>& items) { return '[' + join(items, ",") + ']'; }

std::string dump(const UnknownTags& tags) {
  std::vector<std::string> items;
  for (const auto& [tag, data] : tags) items.push_back(list({std::to_string(tag), hex(data)}));
  return list(items);
}

template <typename T>
std::string number(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return std::to_string(value);
}

std::string dump(const TypeLayout& type, const char* at) {
  std::vector<std::string> items;
  switch (type.kind) {
    case FieldKind::Bool:
      return *at != 0 ? "true" : "false";
    case FieldKind::Number:
      if (type.size == 1) return number<std::int8_t>(at);
      if (type.size == 2) return number<std::int16_t>(at);
      return type.size == 4 ? number<std::int32_t>(at) : number<std::int64_t>(at);
    case FieldKind::Uuid:
      return hex(reinterpret_cast<const Uuid*>(at)->view());
    case FieldKind::String:
    case FieldKind::Blob:
      return hex(*reinterpret_cast<const std::string*>(at));
    case FieldKind::Records:
      return hex(*reinterpret_cast<const Bytes*>(at));
    case FieldKind::Nullable:
      return type.elements(at).count == 0 ? "null" : dump(*type.element, type.elements(at).data);
    case FieldKind::Array:
      for (std::size_t i = 0; i < type.elements(at).count; ++i) {
        items.push_back(dump(*type.element, type.elements(at).data + i * type.element->size));
      }
      return list(items);
    case FieldKind::Struct:
      break;
  }
  for (const FieldLayout& field : type.fields) {
    std::string name(field.name);
    std::erase(name, '_');
    items.push_back('"' + name + "\":" + dump(*field.type, at + field.offset));
  }
  items.push_back("\"unknowntags\":" +
                  dump(*reinterpret_cast<const UnknownTags*>(at + type.unknown_tags_offset)));
  return '{' + join(items, ",") + '}';
}

Result<std::string> recode_message(bool is_request, ApiKey key, Version version, Bytes frame) {
  std::string again;
  std::string fields;
  Bytes body;
  if (is_request) {
    RequestHeader header;
    body = SLUICE_TRY(decode_header(frame, header));
    SLUICE_TRY(encode_header(header, again));
    fields = std::format(
        R"("requestapikey":{},"requestapiversion":{},"correlationid":{},"clientid":{},"unknowntags":{})",
        std::to_underlying(header.api_key), header.api_version, header.correlation_id,
        hex(header.client_id), dump(header.unknown_tags));
  } else {
    ResponseHeader header;
    body = SLUICE_TRY(decode_header(frame, key, version, header));
    SLUICE_TRY(encode_header(header, key, version, again));
    fields = std::format(R"("correlationid":{},"unknowntags":{})", header.correlation_id,
                         dump(header.unknown_tags));
  }
  const MessageLayout& layout = is_request ? *find_api(key)->request : *find_api(key)->response;
  const auto message = layout.make();
  SLUICE_TRY(decode_message(layout, body, version, message.get()));
  SLUICE_TRY(encode_message(layout, message.get(), version, again));

  // The longest ones are sampled, to keep the whole run short.
  int accepted_cuts = 0;
  for (std::size_t size = 0; size < body.size(); size += 1 + body.size() / 16) {
    if (decode_message(layout, body.substr(0, size), version, layout.make().get())) ++accepted_cuts;
  }
  return std::format(R"({{"header":{{{}}},"body":{},"bytes":{},"acceptedCuts":{}}})", fields,
                     dump(*layout.type, static_cast<const char*>(message.get())), hex(again),
                     accepted_cuts);
}

Result<std::string> recode_batch(Bytes bytes) {
  const Batch batch = SLUICE_TRY(parse_batch(bytes));
  SLUICE_TRY(check_crc(batch));
  const BatchHeader& header = batch.header;
  std::string_view marker = "none";
  if (header.control()) marker = SLUICE_TRY(marker_of(batch)) == Marker::Abort ? "abort" : "commit";

  static Decompressor decompressor;
  BatchBuilder builder(header);
  std::vector<std::string> records;
  RecordReader reader(header, SLUICE_TRY(decompressor.records(batch)));
  for (RawRecord record; reader.next(record);) {
    std::vector<RawHeader> headers;
    std::vector<std::string> shown;
    HeaderReader header_reader(record.headers);
    for (RawHeader each; header_reader.next(each);) {
      headers.push_back(each);
      shown.push_back(list({hex(each.name), hex(each.value)}));
    }
    SLUICE_TRY(header_reader.status());
    builder.add(record.offset, record.timestamp, record.key, record.value, headers);
    records.push_back(list({std::to_string(record.offset), std::to_string(record.timestamp),
                            hex(record.key), hex(record.value), list(shown)}));
  }
  SLUICE_TRY(reader.status());
  return std::format(
      R"({{"offsets":[{},{}],"producer":[{},{},{}],"leaderEpoch":{},"maxTimestamp":{},)"
      R"("logAppendTime":{},"transactional":{},"codec":{},"marker":"{}","records":{},"bytes":{}}})",
      header.base_offset, header.last_offset(), header.producer_id, header.producer_epoch,
      header.base_sequence, header.leader_epoch, header.max_timestamp, header.log_append_time(),
      header.transactional(), static_cast<int>(header.codec()), marker, list(records),
      hex(builder.finish()));
}

}  // namespace

int main() try {
  std::ios::sync_with_stdio(false);
  std::string kind;
  std::string text;
  std::int16_t key = 0;
  Version version = 0;
  while (std::cin >> kind >> key >> version >> text) {
    std::string bytes = from_hex(text);
    if (kind == "old") {
      bytes = upgrade_old_formats(bytes).value();
      kind = "batch";
    }
    const auto answer = kind == "batch"
                            ? recode_batch(bytes)
                            : recode_message(kind == "request", ApiKey{key}, version, bytes);
    if (!answer) throw std::runtime_error(answer.error().message);
    std::cout << *answer << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
