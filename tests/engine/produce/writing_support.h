#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/produce/produce.h"
#include "engine/produce/support.h"

namespace sluice::test {

/// Keeps what it is sent.
class ListProducer final : public client::Producer {
 public:
  struct Kept {
    std::optional<client::PartitionId> partition;
    std::optional<std::string> key;
    std::optional<std::string> value;
  };

  [[nodiscard]] client::PartitionId partitions() const override { return partition_count; }
  [[nodiscard]] Result<> check(const client::Outgoing& record) const override {
    if (record.value.value_or("").size() <= largest) return {};
    return fail(Fault::Limit, "too large");
  }
  [[nodiscard]] bool is_past_retention(Timestamp time) const override { return time < oldest; }
  [[nodiscard]] bool full() const override { return false; }
  Result<> send(const client::Outgoing& record) override {
    if (sent.size() == room) return fail(Fault::Unavailable, "gone");
    sent.push_back(sketch(record.key, record.value, record.headers));
    kept.push_back({record.partition, std::optional<std::string>(record.key),
                    std::optional<std::string>(record.value)});
    return {};
  }
  Result<> wait(std::chrono::milliseconds /*time*/) override { return {}; }
  Result<bool> flush(std::chrono::milliseconds /*time*/) override { return true; }
  client::Deliveries close() override { return {.acknowledged = sent.size()}; }

  client::PartitionId partition_count = 1;
  /// The largest value that it takes, the oldest timestamp that it keeps, and how many records it
  /// takes before it fails.
  std::size_t largest = 8;
  Timestamp oldest = -1;
  std::size_t room = -1;

  std::vector<std::string> sent;
  std::vector<Kept> kept;
};

inline ListProducer roomy_producer() {
  ListProducer producer;
  producer.largest = -1;
  return producer;
}

struct Written {
  std::vector<std::string> sent;
  std::vector<ListProducer::Kept> kept;
  std::vector<std::string> warnings;
  std::string error;
  produce::WriteOutcome outcome;
};

inline Written run(const produce::WriteRequest& request, ListProducer producer = {}) {
  Written written;
  written.outcome =
      produce::write(request, producer,
                     {.warn = [&](std::string_view text) { written.warnings.emplace_back(text); }});
  written.sent = producer.sent;
  written.kept = producer.kept;
  if (written.outcome.error) written.error = written.outcome.error->message;
  return written;
}

}  // namespace sluice::test
