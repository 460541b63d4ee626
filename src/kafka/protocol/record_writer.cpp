#include "kafka/protocol/record_writer.h"

namespace sluice::wire {

void append_record(const BatchHeader& header, const RawRecord& record, std::string& out) {
  // Producers choose timestamps freely, so the difference may wrap. Readers wrap it back.
  const std::uint64_t time_delta =
      zigzag(static_cast<std::int64_t>(static_cast<std::uint64_t>(record.timestamp) -
                                       static_cast<std::uint64_t>(header.base_timestamp)));
  const std::uint64_t offset_delta = zigzag(record.offset - header.base_offset);
  const std::size_t body = 1 + varint_size(time_delta) + varint_size(offset_delta) +
                           detail::stored_size(record.key) + detail::stored_size(record.value) +
                           record.headers.size();
  const std::uint64_t length = zigzag(static_cast<std::int64_t>(body));

  const std::size_t start = out.size();
  const std::size_t end = start + varint_size(length) + body;
  out.resize_and_overwrite(end + buffer_padding, [&](char* data, std::size_t) {
    char* at = write_varint(data + start, length);
    *at++ = 0;
    at = write_varint(write_varint(at, time_delta), offset_delta);
    std::ranges::copy(record.headers,
                      detail::write_sized(detail::write_sized(at, record.key), record.value));
    return end;
  });
}

}  // namespace sluice::wire
