#pragma once

#include <memory>
#include <optional>

#include "kafka/client/admin.h"
#include "kafka/client/settings.h"

namespace sluice::client::rdkafka {

class Handle;

/// The `Admin` that asks through librdkafka, with the further calls that the librdkafka source and
/// producer need. One thread calls it.
class RdkafkaAdmin final : public Admin {
 public:
  /// Waits for no broker.
  static Result<RdkafkaAdmin> open(const ConnectionSettings& settings);

  Result<std::vector<Result<TopicLayout>>> describe(std::span<const std::string> names,
                                                    std::chrono::milliseconds wait) override;
  Result<Positions> known_offsets(std::span<const TopicLayout> topics, std::int64_t time) override;
  Result<std::vector<std::string>> group_names() override;
  Result<std::vector<ConsumerGroup>> groups(std::span<const std::string> names) override;
  Result<Positions> positions(const std::string& group) override;

  /// Answers `Source::topics`.
  Result<std::vector<TopicLayout>> topics(std::span<const std::string> names,
                                          std::chrono::milliseconds wait = usual_wait);

  /// The wanted topics, sorted by name. The others are not asked about, so no error names one.
  Result<std::vector<TopicLayout>> topics_where(const TopicTest& wanted,
                                                std::chrono::milliseconds wait = usual_wait);

  /// A topic's settings, such as `max.message.bytes`. Seeing them takes a permission of its own.
  Result<std::map<std::string, std::string>> settings(const std::string& topic,
                                                      std::chrono::milliseconds wait);

  /// Answers `Source::offsets`. A partition that keeps failing does not spoil the others.
  Result<std::vector<Result<Offset>>> offsets(std::span<const TopicPartition> partitions,
                                              std::int64_t time, Isolation isolation);

  /// Answers `Source::committed`.
  Result<std::vector<Offset>> committed(const std::string& group,
                                        std::span<const TopicPartition> partitions);

  /// For opening more clients to the same cluster. They hold secrets.
  [[nodiscard]] const std::map<std::string, std::string>& properties() const { return properties_; }

 private:
  RdkafkaAdmin() = default;

  Result<std::vector<std::string>> sorted_topic_names(std::chrono::milliseconds wait);
  Result<Positions> fetch_positions(const std::string& group,
                                    std::optional<std::span<const TopicPartition>> partitions);

  std::map<std::string, std::string> properties_;
  std::shared_ptr<Handle> handle_;
  std::shared_ptr<Handle> positions_handle_;
};

/// The values, or the first failure.
template <typename T>
Result<std::vector<T>> all_of(std::vector<Result<T>> results) {
  std::vector<T> values;
  values.reserve(results.size());
  for (Result<T>& result : results) values.push_back(SLUICE_TRY(std::move(result)));
  return values;
}

}  // namespace sluice::client::rdkafka
