#include "engine/produce/backlog.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace sluice::produce {
namespace {

constexpr std::size_t most_logs = 200'000;
constexpr std::size_t window_size = 32 * kib;
constexpr std::int64_t items_per_tick = 4096;

void append_part(std::string& out, NullableBytes part) {
  append_big_endian(out, static_cast<std::int32_t>(part ? std::ssize(*part) : -1));
  out += part.value_or("");
}

NullableBytes take_part(Bytes& rest) {
  const auto size = load_big_endian<std::int32_t>(std::to_address(rest.begin()));
  rest.remove_prefix(sizeof(size));
  if (size < 0) return std::nullopt;
  const Bytes part = rest.substr(0, static_cast<std::size_t>(size));
  rest.remove_prefix(part.size());
  return part;
}

}  // namespace

Result<StoredPosition> InputOffsets::note(const InputRecord& record) {
  // A record that was never stored, and has no time, comes after all that were.
  if (!record.offset)
    return StoredPosition{.time = record.timestamp.value_or(std::numeric_limits<Timestamp>::max())};
  const std::pair name(std::hash<std::string_view>()(record.topic), record.partition.value_or(-1));
  Progress& progress = logs_.try_emplace(name, std::ssize(logs_) + 1, 0).first->second;
  if (logs_.size() > most_logs)
    return fail(Fault::Limit, "the input has more than {} partitions", most_logs);
  progress.highest = std::max(progress.highest, *record.offset);
  return StoredPosition{.log = progress.log,
                        .offset = *record.offset,
                        .time = record.timestamp.value_or(-1),
                        .late = *record.offset < progress.highest};
}

Result<> Backlog::add(const client::Outgoing& record, const StoredPosition& origin) {
  any_late_ |= origin.late;
  if (!first_number_) first_number_ = record.number;
  SLUICE_TRY(by_offset_.add({origin.log, origin.offset, spool_.size(), origin.time}));
  window_.assign(sizeof(Front), '\0');
  append_part(window_, record.key);
  append_part(window_, record.value);
  for (const auto& [name, value] : record.headers) {
    append_part(window_, name);
    append_part(window_, value);
  }
  const Front front{window_.size(), record.number, record.partition, record.timestamp};
  std::memcpy(window_.data(), &front, sizeof(Front));
  return keep_(spool_, window_);
}

Result<> Backlog::sort(const Tick& tick) {
  window_.clear();
  // A log's timestamps need not rise, so each record counts as no older than those before it.
  std::int64_t log = -1;
  Timestamp newest = 0;
  for (std::int64_t rank = 0; any_late_; ++rank) {
    if (rank % items_per_tick == 0) SLUICE_TRY(tick());
    const auto item = SLUICE_TRY(by_offset_.next());
    if (!item) break;
    newest = std::exchange(log, item->major) == item->major ? std::max(newest, item->extra)
                                                            : item->extra;
    SLUICE_TRY(by_time_.add({newest, rank, item->position}));
  }
  sorted_ = true;
  return {};
}

Result<Bytes> Backlog::view(std::uint64_t position, std::size_t size) {
  if (position < window_start_ || position + size > window_start_ + window_.size()) {
    // An aligned window serves records that come backwards too.
    window_start_ = position - position % window_size;
    const std::uint64_t end =
        std::clamp<std::uint64_t>(window_start_ + window_size, position + size, spool_.size());
    if (auto read = spool_.read(window_start_, end - window_start_, window_); !read) {
      window_.clear();
      return fail(std::move(read).error());
    }
  }
  return Bytes(window_).substr(position - window_start_, size);
}

Result<std::optional<client::Outgoing>> Backlog::next() {
  if (any_late_) {
    const auto item = SLUICE_TRY(by_time_.next());
    position_ = item ? item->position : spool_.size();
  }
  if (position_ == spool_.size()) return std::nullopt;
  Front front;
  std::memcpy(&front, std::to_address(SLUICE_TRY(view(position_, sizeof(Front))).begin()),
              sizeof(Front));
  Bytes rest = SLUICE_TRY(view(position_, front.size)).substr(sizeof(Front));
  position_ += front.size;

  client::Outgoing record{front.partition, front.timestamp, take_part(rest), take_part(rest)};
  headers_.clear();
  while (!rest.empty()) headers_.push_back({take_part(rest).value_or(""), take_part(rest)});
  record.headers = headers_;
  record.number = front.number;
  return record;
}

std::optional<std::uint64_t> Backlog::first_left() {
  if (!sorted_) return first_number_;
  std::optional<std::uint64_t> first;
  for (;;) {
    const auto record = next();
    if (!record) return first_number_;
    if (!*record) return first;
    first = std::min((*record)->number, first.value_or((*record)->number));
    if (!any_late_) return first;
  }
}

}  // namespace sluice::produce
