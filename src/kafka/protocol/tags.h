#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "kafka/protocol/reader.h"
#include "kafka/protocol/varint.h"
#include "sluice/wire/message.h"

// The tagged fields that end every struct and header in a flexible version.

namespace sluice::wire {

inline void append_varint(std::string& out, std::uint64_t value) {
  std::array<char, max_varint_size> bytes{};
  out.append(bytes.data(), write_varint(bytes.data(), value));
}

inline void append_tags(std::string& out, const UnknownTags& tags) {
  append_varint(out, tags.size());
  for (const UnknownTag& tag : tags) {
    append_varint(out, tag.tag);
    append_varint(out, tag.data.size());
    out += tag.data;
  }
}

inline UnknownTags read_tags(Reader& reader) {
  UnknownTags tags;
  for (auto left = reader.unsigned_varint(); left > 0; --left) {
    const std::uint32_t tag = reader.unsigned_varint();
    const Bytes data = reader.take(reader.unsigned_varint());
    if (!tags.empty() && tag <= tags.back().tag) reader.refuse("its tags are out of order");
    if (!reader.ok()) break;
    tags.push_back({tag, std::string(data)});
  }
  return tags;
}

}  // namespace sluice::wire
