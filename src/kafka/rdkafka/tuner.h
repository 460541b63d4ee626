#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace sluice::client::rdkafka {

/// The fetch and queue sizes that a librdkafka consumer is opened with.
struct Tuning {
  /// The most that one broker sends at once, unless a single batch is larger.
  std::size_t fetch_bytes = 0;
  /// librdkafka stops fetching while it holds this many records.
  std::size_t queued_records = 0;
  /// librdkafka also stops fetching while it holds this many bytes of records.
  std::size_t queued_bytes = 0;
  /// The read is getting nowhere.
  bool stalled = false;
};

/// Chooses how much librdkafka fetches at once.
///
/// librdkafka unpacks a whole response as it arrives, which takes from 2 to over 1,000 times the
/// response's size. So a read starts with small fetches, and they grow once it is known how far
/// this data expands. They stay modest while jobs are short, because librdkafka cannot be told
/// where a range ends.
class Tuner {
 public:
  explicit Tuner(std::optional<std::uint64_t> max_rate, std::optional<std::size_t> memory = {});

  [[nodiscard]] const Tuning& tuning() const { return tuning_; }

  /// Counts responses, and how many brokers are known to be sending them.
  void fetched(std::uint64_t responses, std::uint64_t bytes, std::size_t brokers);

  /// Counts a record taken from librdkafka, with its unpacked size.
  void consumed(std::uint64_t bytes);

  /// A job has met the end of its range or of the log. Responses then hold bytes that are never
  /// consumed, so the data seems to expand less than it does.
  void met_end() { sample_.diluted = true; }

  /// True when `tuning` has changed by enough to be worth a new client. `drained` says that
  /// librdkafka's queue is empty.
  bool retune(bool drained);

  /// Asks for one batch in each fetch, until the next retuning. False if that is already so.
  bool single_step() {
    tuning_.fetch_bytes = 1;
    return !std::exchange(tuning_.stalled, true);
  }

 private:
  struct Sample {
    std::uint64_t responses = 0;
    std::uint64_t fetched = 0;
    std::uint64_t records = 0;
    std::uint64_t memory = 0;
    bool diluted = false;
  };

  bool limited_;
  std::size_t largest_fetch_;
  /// For one unpacked response from every broker.
  std::uint64_t response_budget_;
  Tuning tuning_;
  Sample sample_;
  std::size_t brokers_ = 1;
};

}  // namespace sluice::client::rdkafka
