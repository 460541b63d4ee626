#include "kafka/protocol/old_formats.h"

#include <libdeflate.h>

#include <limits>
#include <vector>

#include "kafka/protocol/batch_builder.h"
#include "kafka/protocol/compression.h"
#include "kafka/protocol/reader.h"

namespace sluice::wire {
namespace {

constexpr std::size_t enough = 8 * mib;

/// One record or, with a codec, a wrapper whose value holds more of these.
struct OldMessage {
  std::int64_t offset = 0;
  std::int8_t magic = 0;
  std::int8_t attributes = 0;
  std::int64_t timestamp = -1;
  NullableBytes key;
  NullableBytes value;

  // The codec bits are in the same place as in a format 2 batch.
  [[nodiscard]] Compression codec() const { return BatchHeader{.attributes = attributes}.codec(); }
  [[nodiscard]] bool log_append_time() const {
    return BatchHeader{.attributes = attributes}.log_append_time();
  }
};

std::unexpected<Error> corrupt(std::int64_t offset, std::string_view cause) {
  return fail(Fault::Corrupt, "the message at offset {} is corrupt: {}", offset, cause);
}

NullableBytes read_bytes(Reader& reader) {
  const auto size = reader.integer<std::int32_t>();
  return size < 0 ? NullableBytes() : reader.take(static_cast<std::size_t>(size));
}

/// Reads the next message. Gives nothing if it is cut short.
Result<std::optional<OldMessage>> read_message(Reader& set) {
  OldMessage message{.offset = set.integer<std::int64_t>()};
  Reader reader(read_bytes(set).value_or(""));
  if (!set.ok()) return std::nullopt;

  const auto crc = reader.integer<std::uint32_t>();
  const Bytes checked = reader.rest();
  if (crc != libdeflate_crc32(0, checked.data(), checked.size())) {
    return corrupt(message.offset, "its checksum is wrong");
  }
  message.magic = reader.integer<std::int8_t>();
  message.attributes = reader.integer<std::int8_t>();
  if (message.magic == 1) message.timestamp = reader.integer<std::int64_t>();
  message.key = read_bytes(reader);
  message.value = read_bytes(reader);
  if (!reader.ok() || !reader.rest().empty() || (message.magic != 0 && message.magic != 1) ||
      message.codec() > Compression::Lz4 || message.offset < 0 ||
      message.offset == std::numeric_limits<std::int64_t>::max()) {
    return corrupt(message.offset, "its fields are impossible");
  }
  return message;
}

Result<Bytes> unpack(const OldMessage& wrapper, Decompressor& decompressor) {
  Bytes packed = wrapper.value.value_or("");
  // In format 0, Kafka's clients ended this LZ4 header with a wrong checksum.
  constexpr Bytes lz4_header = "\x04\x22\x4d\x18\x60\x40";
  std::string mended;
  if (wrapper.magic == 0 && packed.size() > lz4_header.size() && packed.starts_with(lz4_header)) {
    mended = packed;
    mended[lz4_header.size()] = '\x82';
    packed = mended;
  }
  auto bytes = decompressor.decompress(wrapper.codec(), packed);
  if (bytes) return bytes;
  return fail(bytes.error().within("the message at offset " + std::to_string(wrapper.offset)));
}

/// The records that `message` stands for, as views into it or into the decompressor.
Result<std::vector<OldMessage>> records_of(const OldMessage& message, Decompressor& decompressor) {
  if (message.codec() == Compression::None) return std::vector{message};
  std::vector<OldMessage> records;
  for (Reader set(SLUICE_TRY(unpack(message, decompressor))); !set.rest().empty();) {
    const auto inner = read_message(set).value_or(std::nullopt);
    if (!inner || inner->codec() != Compression::None ||
        (!records.empty() && inner->offset <= records.back().offset)) {
      return corrupt(message.offset, "a record inside it is damaged");
    }
    records.push_back(*inner);
  }
  if (records.empty()) return corrupt(message.offset, "it holds no records");

  // A wrapper has its last record's offset. In format 1, those inside are only relative.
  const std::int64_t base = message.magic == 0 ? 0 : message.offset - records.back().offset;
  if (base < 0) return corrupt(message.offset, "its offsets are impossible");
  for (OldMessage& record : records) {
    record.offset += base;
    if (message.log_append_time()) record.timestamp = message.timestamp;
  }
  return records;
}

}  // namespace

Result<std::string> upgrade_old_formats(Bytes records) {
  Decompressor decompressor;
  BatchBuilder builder;
  std::string batches;
  std::int64_t last_offset = -1;

  const auto upgrade_next = [&](Reader& set) -> Result<> {
    const auto message = SLUICE_TRY(read_message(set));
    if (!message) return {};
    const auto inner = SLUICE_TRY(records_of(*message, decompressor));
    if (inner.front().offset <= last_offset) return corrupt(message->offset, "it is out of order");
    for (const OldMessage& record : inner) {
      if (!builder.accepts(record.offset)) batches += builder.finish();
      builder.add(record.offset, record.timestamp, record.key, record.value);
    }
    last_offset = inner.back().offset;
    return {};
  };
  Reader set(records);
  while (set.rest().size() > magic_at && set.rest()[magic_at] != 2 &&
         batches.size() + builder.size() < enough) {
    if (auto status = upgrade_next(set); !status) {
      if (last_offset < 0) return fail(std::move(status).error());
      break;
    }
  }
  if (!builder.empty()) batches += builder.finish();
  batches.reserve(batches.size() + buffer_padding);
  return batches;
}

}  // namespace sluice::wire
