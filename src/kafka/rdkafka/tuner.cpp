#include "kafka/rdkafka/tuner.h"

#include <algorithm>
#include <utility>

#include "base/core/bytes.h"

namespace sluice::client::rdkafka {
namespace {

constexpr std::size_t smallest_fetch = kib;
constexpr std::size_t first_fetch = 8 * kib;
constexpr std::size_t modest_fetch = 128 * kib;
constexpr std::size_t largest_fetch = mib;
constexpr std::size_t first_queue = 1000;

/// About what librdkafka allocates for each record, beside its bytes.
constexpr std::uint64_t record_overhead = 400;
constexpr std::uint64_t response_budget = 16 * mib;
constexpr std::uint64_t queue_budget = 12 * mib;

/// Responses count as fetched before they are consumed, so a sample is good only when it is much
/// larger than the queue, or when the queue is empty and it spans several responses.
constexpr std::uint64_t long_sample = 96 * mib;
constexpr std::uint64_t short_sample = 128 * kib;
constexpr std::uint64_t responses_per_sample = 8;
constexpr std::size_t worthwhile_change = 3;

}  // namespace

Tuner::Tuner(std::optional<std::uint64_t> max_rate, std::optional<std::size_t> memory)
    : limited_(max_rate.has_value()),
      largest_fetch_(max_rate
                         ? std::clamp<std::size_t>(*max_rate / 4, smallest_fetch, largest_fetch)
                         : largest_fetch),
      response_budget_(memory ? std::min<std::uint64_t>(*memory / 2, response_budget)
                              : response_budget),
      // Under a rate, librdkafka may fetch again only when the last response has been let through.
      tuning_{std::min(first_fetch, largest_fetch_), limited_ ? 1 : first_queue,
              memory ? std::clamp<std::size_t>(*memory / 3, kib, queue_budget) : queue_budget} {}

void Tuner::fetched(std::uint64_t responses, std::uint64_t bytes, std::size_t brokers) {
  sample_.responses += responses;
  sample_.fetched += bytes;
  brokers_ = std::max(brokers_, brokers);
}

void Tuner::consumed(std::uint64_t bytes) {
  ++sample_.records;
  sample_.memory += bytes + record_overhead;
}

bool Tuner::retune(bool drained) {
  const bool exact = drained && sample_.responses >= responses_per_sample * brokers_;
  if (sample_.memory < (exact ? short_sample : long_sample) || sample_.fetched == 0) return false;
  const Sample sample = std::exchange(sample_, {});

  std::size_t fitting = std::clamp<std::size_t>(
      response_budget_ / brokers_ * sample.fetched / sample.memory, smallest_fetch, largest_fetch_);
  if (sample.diluted) fitting = std::min(fitting, std::max(modest_fetch, tuning_.fetch_bytes));
  const auto [low, high] = std::minmax(fitting, tuning_.fetch_bytes);
  if (high < low * worthwhile_change) return false;
  const std::size_t queued = limited_ ? 1 : tuning_.queued_bytes * sample.records / sample.memory;
  tuning_ = {fitting, std::max<std::size_t>(queued, 1), tuning_.queued_bytes};
  return true;
}

}  // namespace sluice::client::rdkafka
