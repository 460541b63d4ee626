#include "formats/serde/consumer_offsets.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/core/base64.h"
#include "formats/serde/consumer_offsets_layout.h"
#include "formats/serde/serde.h"
#include "kafka/protocol/reader.h"

namespace sluice::serde {
namespace offsets {
namespace {

#include "serde/consumer_offsets.inc"

/// What the text of a record leaves out.
struct Losses {
  bool unknown_tags = false;
  bool unread_field = false;
  bool opaque_protocol = false;
  bool repaired = false;
};

/// Writes the JSON of one key, value or embedded message. No layout holds itself, so it never goes
/// deep.
class Transcriber {
 public:
  Transcriber(Bytes bytes, const OffsetsLayout& layout, wire::Version version, Scratch& scratch,
              Losses losses = {})
      : reader_(bytes),
        version_(version),
        flexible_(version >= layout.first_flexible_version),
        scratch_(scratch),
        out_(scratch.json),
        losses_(losses) {}

  /// Writes the members and the closing brace.
  void finish_object(const OffsetsLayout& layout) {
    for (const OffsetsField& field : layout.fields) {
      if (!field.tag && field.versions.contains(version_)) member(field);
    }
    if (flexible_) tagged_members(layout);
    out_.close('}');
  }

  [[nodiscard]] const wire::Reader& reader() const { return reader_; }
  [[nodiscard]] Losses losses() const { return losses_; }

 private:
  void tagged_members(const OffsetsLayout& layout) {
    std::int64_t previous = -1;
    for (auto left = reader_.unsigned_varint(); left > 0; --left) {
      const std::uint32_t tag = reader_.unsigned_varint();
      const Bytes data = reader_.take(reader_.unsigned_varint());
      if (tag <= std::exchange(previous, tag)) reader_.refuse("its tags are out of order");
      if (!reader_.ok()) return;
      const auto field = std::ranges::find(layout.fields, tag, &OffsetsField::tag);
      if (field == layout.fields.end() || !field->versions.contains(version_)) {
        losses_.unknown_tags = true;
        continue;
      }
      const wire::Reader outer = std::exchange(reader_, wire::Reader(data));
      member(*field);
      if (!reader_.ok()) return;
      if (!reader_.rest().empty()) losses_.unread_field = true;
      reader_ = outer;
    }
  }

  void member(const OffsetsField& field) {
    out_.raw('"');
    out_.raw(field.name);
    out_.raw(R"(":)");
    const bool nullable = field.nullable.contains(version_);
    if (!field.is_array) {
      value(field, nullable);
    } else if (const auto count = length<std::int32_t>(nullable)) {
      out_.raw('[');
      for (std::size_t i = 0; i < *count && reader_.ok(); ++i) {
        value(field, false);
        out_.raw(',');
      }
      out_.close(']');
    }
    out_.raw(',');
  }

  void value(const OffsetsField& field, bool nullable) {
    switch (field.kind) {
      case OffsetsKind::Int8:
        return out_.integer(reader_.integer<std::int8_t>());
      case OffsetsKind::Int16:
        return out_.integer(reader_.integer<std::int16_t>());
      case OffsetsKind::Uint16:
        return out_.integer(reader_.integer<std::uint16_t>());
      case OffsetsKind::Int32:
        return out_.integer(reader_.integer<std::int32_t>());
      case OffsetsKind::Int64:
        return out_.integer(reader_.integer<std::int64_t>());
      case OffsetsKind::Uuid:
        return topic_id();
      case OffsetsKind::String:
        if (const auto size = length<std::int16_t>(nullable)) string(field, reader_.take(*size));
        return;
      case OffsetsKind::Bytes:
        if (const auto size = length<std::int32_t>(nullable)) bytes(field, reader_.take(*size));
        return;
      case OffsetsKind::Struct:
        // The mark of a null is -1, or 0 in a tagged field.
        if (nullable && reader_.integer<std::int8_t>() < (field.tag ? 1 : 0)) {
          return out_.raw("null");
        }
        out_.raw('{');
        return finish_object(*field.inner);
    }
  }

  /// Reads a length. For a null, it writes `null` and gives nothing.
  template <std::integral Inflexible>
  std::optional<std::size_t> length(bool nullable) {
    const std::int64_t size =
        flexible_ ? std::int64_t{reader_.unsigned_varint()} - 1 : reader_.integer<Inflexible>();
    if (size >= 0) return static_cast<std::size_t>(size);
    if (!nullable) reader_.refuse("a field is null that may not be");
    out_.raw("null");
    return std::nullopt;
  }

  /// Writes a topic id as Kafka's tools show it.
  void topic_id() {
    scratch_.text.clear();
    append_base64(scratch_.text, reader_.take(sizeof(wire::Uuid)), Base64::Url);
    out_.string(scratch_.text);
  }

  void string(const OffsetsField& field, Bytes text) {
    if (field.name == "protocol_type") of_consumers_ = text == "consumer";
    if (!out_.string(text)) losses_.repaired = true;
  }

  void bytes(const OffsetsField& field, Bytes data) {
    if (field.inner != nullptr && of_consumers_) {
      if (data.empty()) return out_.raw("null");
      const std::size_t start = out_.size();
      if (embedded(*field.inner, data)) return;
      out_.truncate(start);
      losses_.opaque_protocol = true;
    }
    out_.base64(data);
  }

  /// Later versions of the consumer protocol only add fields at the end, so any version is read.
  bool embedded(const OffsetsLayout& layout, Bytes data) {
    wire::Reader head(data);
    const auto version = head.integer<wire::Version>();
    if (!head.ok() || version < 0) return false;
    Transcriber inner(head.rest(), layout, std::min(version, layout.versions.last), scratch_,
                      losses_);
    out_.raw('{');
    inner.finish_object(layout);
    if (!inner.reader_.ok()) return false;
    losses_ = inner.losses_;
    if (!inner.reader_.rest().empty()) losses_.unread_field = true;
    return true;
  }

  wire::Reader reader_;
  wire::Version version_;
  bool flexible_;
  bool of_consumers_ = true;
  Scratch& scratch_;
  schema::Writer& out_;
  Losses losses_;
};

constexpr std::string_view serde_name = "consumer-offsets";

/// Reads what follows the type or version at the start of `bytes`, into an object that is begun.
Decoded transcribe(Bytes bytes, const OffsetsLayout& layout, wire::Version version,
                   Scratch& scratch) {
  Transcriber transcriber(bytes.substr(sizeof version), layout, version, scratch);
  transcriber.finish_object(layout);
  std::string& note = scratch.note;
  note.clear();
  const wire::Reader& reader = transcriber.reader();
  if (!reader.ok()) {
    add_note(note, {serde_name, " could not read the record: ", reader.failure()});
    return {.note = note};
  }
  const Losses losses = transcriber.losses();
  note_unread(note, serde_name, reader.rest().size(), bytes.size());
  if (losses.unknown_tags) add_note(note, {serde_name, " left out tagged fields it does not know"});
  if (losses.unread_field) add_note(note, {serde_name, " left the end of a field unread"});
  if (losses.opaque_protocol) {
    add_note(note, {"a subscription or assignment that could not be read is shown as Base64"});
  }
  if (losses.repaired) add_note(note, {repaired_note});
  return {.text = scratch.json.text(), .note = note};
}

/// The type that starts a key, or the version that starts a value. Negative when there is none.
std::int16_t leading_number(Bytes bytes) {
  if (bytes.size() < sizeof(std::int16_t)) return -1;
  return load_big_endian<std::int16_t>(&bytes.front());
}

Decoded decode_key(const RecordType& type, Bytes bytes, Scratch& scratch) {
  scratch.json.truncate();
  scratch.json.raw(R"({"type":)");
  scratch.json.string(type.name);
  scratch.json.raw(',');
  return transcribe(bytes, *type.key, 0, scratch);
}

Decoded decode_value(const RecordType& type, Bytes bytes, Scratch& scratch) {
  const wire::Version version = leading_number(bytes);
  Decoded decoded{.note = "consumer-offsets does not know the value's version"};
  for (const OffsetsLayout* layout : type.values) {
    if (decoded.text || !layout->versions.contains(version)) continue;
    scratch.json.truncate();
    scratch.json.raw('{');
    decoded = transcribe(bytes, *layout, version, scratch);
  }
  return decoded;
}

}  // namespace
}  // namespace offsets

Result<Decoded> ConsumerOffsetsSerde::decode(const DecodeInput& input, Scratch& scratch) const {
  const bool is_key = input.side == Side::Key;
  if (!is_key && (input.record == nullptr || !input.record->key)) {
    return Decoded{.note = "consumer-offsets cannot read a value that has no key"};
  }
  const std::int16_t number = offsets::leading_number(is_key ? input.bytes : *input.record->key);
  const auto* const type =
      std::ranges::find(offsets::record_types, number, &offsets::RecordType::number);
  if (type == offsets::record_types.end()) {
    return Decoded{.note = "consumer-offsets does not know the record's type"};
  }
  return (is_key ? offsets::decode_key : offsets::decode_value)(*type, input.bytes, scratch);
}

}  // namespace sluice::serde
