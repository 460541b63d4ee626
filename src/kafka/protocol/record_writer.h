#pragma once

#include <algorithm>
#include <string>

#include "base/core/bytes.h"
#include "kafka/protocol/batch.h"
#include "kafka/protocol/records.h"
#include "kafka/protocol/varint.h"

namespace sluice::wire {
namespace detail {

inline std::uint64_t coded_length(NullableBytes bytes) {
  return zigzag(bytes ? static_cast<std::int64_t>(bytes->size()) : -1);
}

inline std::size_t stored_size(NullableBytes bytes) {
  return varint_size(coded_length(bytes)) + (bytes ? bytes->size() : 0);
}

inline char* write_sized(char* at, NullableBytes bytes) {
  at = write_varint(at, coded_length(bytes));
  return bytes ? std::copy(bytes->begin(), bytes->end(), at) : at;
}

}  // namespace detail

/// Replaces `out` with `headers`, each a name and a value, in the form of `RawRecord::headers`.
Bytes store_headers(const auto& headers, std::string& out) {
  const std::uint64_t count = zigzag(std::ssize(headers));
  std::size_t size = varint_size(count);
  for (const auto& header : headers)
    size += detail::stored_size(header.name) + detail::stored_size(header.value);
  out.resize(size);
  char* at = write_varint(out.data(), count);
  for (const auto& header : headers)
    at = detail::write_sized(detail::write_sized(at, header.name), header.value);
  return out;
}

/// Appends a record of the batch that has `header`, and leaves capacity for `buffer_padding` more.
void append_record(const BatchHeader& header, const RawRecord& record, std::string& out);

}  // namespace sluice::wire
