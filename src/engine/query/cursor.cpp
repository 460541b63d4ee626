#include "engine/query/cursor.h"

#include <isa-l/crc.h>

#include "base/core/base64.h"
#include "kafka/protocol/reader.h"
#include "kafka/protocol/tags.h"

namespace sluice::query {
namespace {

/// "c" and the format's version.
constexpr std::string_view prefix = "c1.";

constexpr unsigned newest_flag = 1;
constexpr unsigned follow_flag = 2;
constexpr unsigned uncommitted_flag = 4;
constexpr unsigned window_flag = 8;
constexpr unsigned key_ends_flag = 16;

std::uint32_t checksum(Bytes bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(std::to_address(bytes.begin())),
                         bytes.size());
}

void put(std::string& out, std::integral auto number) {
  wire::append_varint(out, static_cast<std::uint64_t>(number));
}

void put(std::string& out, Bytes bytes) {
  put(out, bytes.size());
  out += bytes;
}

/// A number that is not negative and fits `T`.
template <std::integral T>
T take(wire::Reader& reader) {
  const Bytes rest = reader.rest();
  const char* const start = std::to_address(rest.begin());
  const char* at = start;
  std::uint64_t number = 0;
  if (!wire::read_varint(at, start + rest.size(), number) || !std::in_range<T>(number)) {
    reader.refuse("a number is wrong");
    return 0;
  }
  reader.take(static_cast<std::size_t>(at - start));
  return static_cast<T>(number);
}

Cursor take_cursor(wire::Reader& reader) {
  Cursor cursor;
  ScanSettings& settings = cursor.settings;
  const auto flags = take<unsigned>(reader);
  settings.newest = (flags & newest_flag) != 0;
  settings.follow = (flags & follow_flag) != 0;
  if ((flags & uncommitted_flag) != 0) settings.isolation = client::Isolation::Uncommitted;
  settings.times.first = wire::unzigzag(take<std::uint64_t>(reader));
  settings.times.last = wire::unzigzag(take<std::uint64_t>(reader));
  settings.first_offset = take<Offset>(reader);
  if ((flags & window_flag) != 0) settings.window = take<std::uint64_t>(reader);
  cursor.has_key_ends = (flags & key_ends_flag) != 0;

  for (auto topics = take<unsigned>(reader); topics > 0 && reader.ok(); --topics) {
    Cursor::Topic& topic = cursor.topics.emplace_back();
    topic.name = reader.take(take<std::size_t>(reader));
    topic.id = reader.take(take<std::size_t>(reader));
    topic.partition_count = take<client::PartitionId>(reader);
    for (auto partitions = take<unsigned>(reader); partitions > 0 && reader.ok(); --partitions) {
      const Cursor::Partition partition{take<client::PartitionId>(reader),
                                        {take<Offset>(reader), take<Offset>(reader)},
                                        cursor.has_key_ends ? take<Offset>(reader) : 0};
      if (partition.id >= topic.partition_count ||
          (!topic.partitions.empty() && partition.id <= topic.partitions.back().id)) {
        reader.refuse("a partition is wrong");
      }
      topic.partitions.push_back(partition);
    }
  }
  if (cursor.topics.empty() || !reader.rest().empty()) reader.refuse("its length is wrong");
  return cursor;
}

}  // namespace

std::string encode_cursor(const Cursor& cursor) {
  const ScanSettings& settings = cursor.settings;
  std::string bytes;
  put(bytes, (settings.newest ? newest_flag : 0) | (settings.follow ? follow_flag : 0) |
                 (settings.isolation == client::Isolation::Uncommitted ? uncommitted_flag : 0) |
                 (settings.window ? window_flag : 0) | (cursor.has_key_ends ? key_ends_flag : 0));
  put(bytes, wire::zigzag(settings.times.first));
  put(bytes, wire::zigzag(settings.times.last));
  put(bytes, settings.first_offset);
  if (settings.window) put(bytes, *settings.window);
  put(bytes, cursor.topics.size());
  for (const auto& topic : cursor.topics) {
    put(bytes, topic.name);
    put(bytes, topic.id);
    put(bytes, topic.partition_count);
    put(bytes, topic.partitions.size());
    for (const auto& partition : topic.partitions) {
      put(bytes, partition.id);
      put(bytes, partition.range.from);
      put(bytes, partition.range.to);
      if (cursor.has_key_ends) put(bytes, partition.key_end);
    }
  }
  append_big_endian(bytes, checksum(bytes));
  return std::string(prefix) + base64_encode(bytes, Base64::Url);
}

Result<Cursor> decode_cursor(std::string_view text) {
  // A long cursor may have been wrapped over lines, or copied from JSON with its quotes.
  std::string word(text);
  std::erase_if(word, [](char c) { return std::string_view(" \t\r\n\"'").contains(c); });
  if (!word.starts_with(prefix)) {
    const auto dot = word.find_first_not_of("0123456789", 1);
    const bool versioned =
        word.starts_with('c') && dot > 1 && dot != std::string::npos && word[dot] == '.';
    return fail(Fault::Invalid, "{}",
                versioned ? "the cursor comes from a newer Sluice" : "that is not a cursor");
  }
  const std::string bytes = base64_decode(word.substr(prefix.size())).value_or("");
  if (bytes.size() > sizeof(std::uint32_t)) {
    const Bytes body = Bytes(bytes).substr(0, bytes.size() - sizeof(std::uint32_t));
    wire::Reader reader(body);
    if (checksum(body) == load_big_endian<std::uint32_t>(bytes.data() + body.size())) {
      Cursor cursor = take_cursor(reader);
      if (reader.ok()) return cursor;
    }
  }
  return fail(Fault::Invalid, "the cursor is damaged or cut short");
}

}  // namespace sluice::query
