// Record batches. The first byte chooses how the rest is wrapped, so that checksums, lengths and
// codecs do not stand between the fuzzer and the records.

#include <libdeflate.h>

#include "fuzz.h"
#include "kafka/protocol/batch_builder.h"
#include "kafka/protocol/compression.h"
#include "kafka/protocol/old_formats.h"

namespace sluice::fuzz {
namespace {

using wire::Compression;

constexpr std::size_t limit = 256 * kib;

/// Adds the sound records to `builder`, and says whether all were.
bool copy_records(const wire::Batch& batch, wire::BatchBuilder& builder) {
  wire::Decompressor decompressor(limit);
  const auto records = decompressor.records(batch);
  if (!records) return false;
  const Exact copy(*records);
  wire::RecordReader reader(batch.header, copy);
  for (wire::RawRecord record; reader.next(record);) {
    require(record.offset >= batch.header.base_offset);
    require(record.offset <= batch.header.last_offset());
    std::vector<wire::RawHeader> headers;
    wire::HeaderReader header_reader(record.headers);
    for (wire::RawHeader header; header_reader.next(header);) headers.push_back(header);
    if (!header_reader.status()) return false;
    require(builder.accepts(record.offset));
    builder.add(record.offset, record.timestamp, record.key, record.value, headers);
  }
  return reader.status().has_value();
}

/// Whether all of `bytes` are sound batches. What is built from their records has to be.
bool check_batches(Bytes bytes) {
  wire::BatchReader reader(bytes);
  while (const auto batch = reader.next().value_or(std::nullopt)) {
    bool sound = wire::check_crc(*batch).has_value();
    if (batch->header.codec() == Compression::None) std::ignore = wire::marker_of(*batch);
    wire::BatchBuilder builder;
    sound = copy_records(*batch, builder) && sound;
    if (!builder.empty()) {
      const std::string built = builder.finish();
      const auto again = wire::parse_batch(built);
      require(again && wire::check_crc(*again) && copy_records(*again, builder));
      require(builder.finish() == built);
    }
    if (!sound) return false;
  }
  return reader.rest().empty();
}

/// `bytes` with the right checksum in each message of formats 0 and 1.
std::string with_old_checksums(Bytes bytes) {
  constexpr std::size_t size_at = 8;
  constexpr std::size_t crc_at = 12;
  constexpr std::size_t crc_end = 16;
  std::string set(bytes);
  for (std::size_t at = 0; at + crc_end <= set.size();) {
    const std::size_t end = at + crc_at + load_big_endian<std::uint32_t>(&set[at + size_at]);
    if (end > set.size() || end < at + crc_end) break;
    store_big_endian(&set[at + crc_at],
                     libdeflate_crc32(0, &set[at + crc_end], end - at - crc_end));
    at = end;
  }
  return set;
}

void check_old(Bytes set) {
  const auto upgraded = wire::upgrade_old_formats(Exact(with_old_checksums(set)));
  if (upgraded) require(check_batches(*upgraded));
}

/// The wrapper's offset, format and attributes, then the messages inside it.
void check_old_wrapper(Compression codec, Bytes input) {
  std::string packed;
  std::string set;
  append_big_endian<std::int64_t>(set, take_byte(input));
  set.append(8, '\0');
  const unsigned magic = take_byte(input) % 2;
  set += static_cast<char>(magic);
  set += static_cast<char>((take_byte(input) & ~7U) | static_cast<unsigned>(codec));
  if (magic == 1) append_big_endian<std::int64_t>(set, 1000);
  append_big_endian<std::int32_t>(set, -1);
  wire::compress(codec, with_old_checksums(input), packed);
  append_big_endian(set, static_cast<std::int32_t>(packed.size()));
  set += packed;
  store_big_endian(&set[8], static_cast<std::int32_t>(set.size() - 12));
  check_old(set);
}

/// The number of records, then the records.
void check_payload(Bytes input) {
  const auto count = static_cast<std::int32_t>(take_byte(input));
  std::string batch = std::string(wire::BatchHeader::size, '\0').append(input);
  wire::seal_batch({.last_offset_delta = 1000, .record_count = count}, batch.data(), batch.size());
  check_batches(Exact(batch));
}

/// A decompressor that has failed before reads as a new one does.
void check_compressed(Compression codec, Bytes input) {
  static wire::Decompressor used(limit);
  wire::Decompressor fresh(limit);
  const auto plain = fresh.decompress(codec, input);
  const auto again = used.decompress(codec, input);
  require(plain.has_value() == again.has_value());
  if (plain) require(*plain == *again && plain->size() <= limit);
}

/// A place and a mask for one byte's damage, then what to compress.
void check_round_trip(Compression codec, Bytes input) {
  const unsigned place = take_byte(input);
  const unsigned mask = take_byte(input);
  std::string packed;
  wire::compress(codec, input, packed);
  wire::Decompressor decompressor(limit);
  const auto plain = decompressor.decompress(codec, Exact(packed));
  require(plain && *plain == input);
  char& damaged = packed[place % packed.size()];
  damaged = static_cast<char>(damaged ^ mask);
  check_compressed(codec, Exact(packed));
}

}  // namespace

void run(Bytes input) {
  const unsigned kind = take_byte(input);
  if (kind == 'o') return check_old(input);
  if (kind == 'p') return check_payload(input);
  if (kind == 'b') return void(check_batches(input));
  const auto codec = static_cast<Compression>(1 + (take_byte(input) % 4));
  if (kind == 'w') return check_old_wrapper(codec, input);
  if (kind == 'r') return check_round_trip(codec, input);
  check_compressed(codec, input);
}

}  // namespace sluice::fuzz
