#pragma once

#include <cstdint>

#include "base/core/bytes.h"
#include "kafka/protocol/batch.h"
#include "kafka/protocol/varint.h"
#include "sluice/result.h"

namespace sluice::wire {

/// One record, as views into its batch's decompressed bytes.
struct RawRecord {
  std::int64_t offset = 0;
  std::int64_t timestamp = -1;
  NullableBytes key;
  NullableBytes value;
  Bytes headers;  ///< Unparsed, for a `HeaderReader`.
};

struct RawHeader {
  Bytes name;
  NullableBytes value;

  bool operator==(const RawHeader&) const = default;
};

namespace detail {

/// Reads a signed length and that many bytes. A length of -1 is null.
[[gnu::always_inline]] inline bool read_sized(const char*& at, const char* end,
                                              NullableBytes& bytes) {
  std::uint64_t coded = 0;
  if (!read_varint(at, end, coded)) [[unlikely]]
    return false;
  if ((coded & 1) != 0) {
    bytes = NullableBytes();
    return coded == zigzag(-1);
  }
  const std::uint64_t size = coded >> 1;
  if (size > static_cast<std::uint64_t>(end - at)) [[unlikely]]
    return false;
  bytes = NullableBytes(std::in_place, at, size);
  at += size;
  return true;
}

[[gnu::cold]] Error corrupt_records(std::int64_t base_offset, const char* cause);
[[gnu::cold]] Error corrupt_headers();

}  // namespace detail

/// Splits a batch's decompressed bytes into records. It never allocates, and never reads outside
/// those bytes.
///
///     RecordReader reader(batch.header, SLUICE_TRY(decompressor.records(batch)));
///     for (RawRecord record; reader.next(record);) use(record);
///     SLUICE_TRY(reader.status());
class RecordReader {
 public:
  RecordReader(const BatchHeader& header, Bytes records)
      : at_(records.data()),
        end_(records.data() + records.size()),
        base_offset_(header.base_offset),
        last_delta_(header.last_offset_delta),
        base_timestamp_(static_cast<std::uint64_t>(
            header.log_append_time() ? header.max_timestamp : header.base_timestamp)),
        time_delta_mask_(header.log_append_time() ? 0 : ~std::uint64_t{0}),
        left_(header.record_count) {}

  /// False at the end, or at corruption: `status` says which.
  [[gnu::always_inline]] bool next(RawRecord& record) {
    if (left_ <= 0) [[unlikely]]
      return at_ != end_ && stop("it holds more records than it declares");

    const char* at = at_;
    NullableBytes body;
    if (!detail::read_sized(at, end_, body) || !body || body->empty()) [[unlikely]] {
      return stop(at_ == end_ ? "it holds fewer records than it declares"
                              : "a record's length is wrong");
    }
    const char* const end = at;
    at = end - body->size() + 1;  // The first byte holds attributes, of which none is in use.

    std::uint64_t time_delta = 0;
    std::uint64_t offset_delta = 0;
    if (!read_varint(at, end, time_delta) || !read_varint(at, end, offset_delta) ||
        !detail::read_sized(at, end, record.key) || !detail::read_sized(at, end, record.value) ||
        at == end) [[unlikely]] {
      return stop("a record's fields do not fit its length");
    }
    const std::int64_t delta = unzigzag(offset_delta);
    if (delta <= previous_delta_ || delta > last_delta_) [[unlikely]]
      return stop("its records' offsets are out of order");

    record.offset = base_offset_ + delta;
    record.timestamp = static_cast<std::int64_t>(
        base_timestamp_ + (static_cast<std::uint64_t>(unzigzag(time_delta)) & time_delta_mask_));
    record.headers = Bytes(at, end);
    previous_delta_ = delta;
    at_ = end;
    --left_;
    return true;
  }

  /// `Fault::Corrupt` if that is why `next` stopped.
  [[nodiscard]] Result<> status() const {
    if (cause_ != nullptr) return fail(detail::corrupt_records(base_offset_, cause_));
    return {};
  }

 private:
  bool stop(const char* cause) {
    cause_ = cause;
    return false;
  }

  const char* at_;
  const char* end_;
  std::int64_t base_offset_;
  std::int64_t last_delta_;
  std::int64_t previous_delta_ = -1;
  std::uint64_t base_timestamp_;
  std::uint64_t time_delta_mask_;
  std::int32_t left_;
  const char* cause_ = nullptr;
};

/// Splits `RawRecord::headers`, in the manner of `RecordReader`. Empty bytes hold no headers.
class HeaderReader {
 public:
  explicit HeaderReader(Bytes headers)
      : at_(headers.data()), end_(headers.data() + headers.size()) {
    std::uint64_t count = 0;
    corrupt_ = at_ != end_ && (!read_varint(at_, end_, count) || unzigzag(count) < 0);
    left_ = count >> 1;
  }

  bool next(RawHeader& header) {
    if (corrupt_ || left_ == 0) {
      corrupt_ = corrupt_ || at_ != end_;
      return false;
    }
    NullableBytes name;
    if (!detail::read_sized(at_, end_, name) || !name ||
        !detail::read_sized(at_, end_, header.value)) {
      corrupt_ = true;
      return false;
    }
    header.name = *name;
    --left_;
    return true;
  }

  [[nodiscard]] Result<> status() const {
    if (corrupt_) return fail(detail::corrupt_headers());
    return {};
  }

 private:
  const char* at_;
  const char* end_;
  std::uint64_t left_ = 0;
  bool corrupt_ = false;
};

}  // namespace sluice::wire
