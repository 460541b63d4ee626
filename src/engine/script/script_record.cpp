#include "engine/script/script_record.h"

#include <cstring>

#include "base/text/utf8.h"

namespace sluice::script {
namespace {

/// The part of a `ScriptRecord` that has a fixed size. It has no padding.
struct Numbers {
  std::int64_t offset;
  std::int64_t timestamp;
  std::int32_t partition;
  std::int32_t key_size;
  std::int32_t value_size;
  std::int16_t key_is_document;
  std::int16_t value_is_document;
};

template <typename T>
void append(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
T take(Bytes& from) {
  T value;
  from.copy(reinterpret_cast<char*>(&value), sizeof value);
  from.remove_prefix(sizeof value);
  return value;
}

std::int64_t size_of(NullableBytes bytes) { return bytes ? std::ssize(*bytes) : -1; }

void append_text(std::string& out, std::optional<std::string_view> text) {
  append(out, size_of(text));
  if (text) out.append(*text);
}

Result<ScriptRecord::Field> describe(record::Payload& field, const FieldReads& reads) {
  ScriptRecord::Field described{.size = static_cast<std::int32_t>(size_of(field.bytes()))};
  if (!reads.any()) return described;
  described.text = SLUICE_TRY(field.decode())->text;
  described.is_document = field.traits().documents && !field.fell_back();
  return described;
}

}  // namespace

Result<> append_record(std::string& batch, record::RecordView& record, const RecordReads& reads) {
  const ScriptRecord::Field key = SLUICE_TRY(describe(record.key(), reads.key));
  const ScriptRecord::Field value = SLUICE_TRY(describe(record.value(), reads.value));
  std::span<const wire::RawHeader> headers;
  if (reads.headers) headers = SLUICE_TRY(record.headers());

  append(batch, Numbers{record.offset(), record.timestamp(), record.partition(), key.size,
                        value.size, key.is_document, value.is_document});
  append_text(batch, key.text);
  append_text(batch, value.text);

  append_text(batch, "");
  const std::size_t start = batch.size();
  std::string repaired;
  for (const auto& [name, content] : headers) {
    append_text(batch, text::as_utf8(name, repaired));
    append_text(batch, content ? NullableBytes(text::as_utf8(*content, repaired)) : std::nullopt);
  }
  const std::int64_t size = size_of(Bytes(batch).substr(start));
  std::memcpy(&batch[start - sizeof size], &size, sizeof size);
  return {};
}

ScriptRecord take_record(Bytes& batch) {
  const auto numbers = take<Numbers>(batch);
  return {.offset = numbers.offset,
          .timestamp = numbers.timestamp,
          .partition = numbers.partition,
          .key = {take_text(batch), numbers.key_is_document != 0, numbers.key_size},
          .value = {take_text(batch), numbers.value_is_document != 0, numbers.value_size},
          .headers = take_text(batch).value_or("")};
}

std::optional<std::string_view> take_text(Bytes& from) {
  const auto size = take<std::int64_t>(from);
  if (size < 0) return std::nullopt;
  const std::string_view text = from.substr(0, static_cast<std::size_t>(size));
  from.remove_prefix(text.size());
  return text;
}

}  // namespace sluice::script
