#include "kafka/connect/open.h"

#include "kafka/direct/source.h"
#include "kafka/rdkafka/admin.h"
#include "kafka/rdkafka/open.h"

namespace sluice::client {
namespace {

/// Passes every call to a direct source, and after `fall_back` to a librdkafka source.
class FallbackSource final : public Source {
 public:
  FallbackSource(std::unique_ptr<Source> first, ConnectionSettings settings)
      : current_(std::move(first)), settings_(std::move(settings)) {}

  Result<std::vector<Topic>> topics(std::span<const std::string> names,
                                    std::chrono::milliseconds wait) override {
    return current_->topics(names, wait);
  }

  Result<std::vector<Offset>> offsets(std::span<const TopicPartition> partitions, std::int64_t time,
                                      Isolation isolation) override {
    return current_->offsets(partitions, time, isolation);
  }

  Result<std::vector<Offset>> committed(const std::string& group,
                                        std::span<const TopicPartition> partitions) override {
    return current_->committed(group, partitions);
  }

  Result<std::vector<Offset>> epoch_ends(std::span<const LeaderEpoch> epochs) override {
    return current_->epoch_ends(epochs);
  }

  Result<std::unique_ptr<Fetcher>> fetcher(FetchOptions options) override {
    return current_->fetcher(std::move(options));
  }

  [[nodiscard]] std::string_view name() const override { return current_->name(); }

  Result<bool> fall_back() override {
    if (std::exchange(fell_back_, true)) return false;
    current_ = SLUICE_TRY(open_rdkafka_source(settings_));
    return true;
  }

 private:
  std::unique_ptr<Source> current_;
  ConnectionSettings settings_;
  bool fell_back_ = false;
};

}  // namespace

Result<std::unique_ptr<Source>> open_source(const ConnectionSettings& settings,
                                            FetcherChoice choice) {
  if (choice == FetcherChoice::Direct) return open_direct_source(settings);
  if (choice == FetcherChoice::Librdkafka || settings.librdkafka_only) {
    return open_rdkafka_source(settings);
  }
  return std::make_unique<FallbackSource>(SLUICE_TRY(open_direct_source(settings)), settings);
}

Result<std::unique_ptr<Admin>> open_admin(const ConnectionSettings& settings) {
  return std::make_unique<rdkafka::RdkafkaAdmin>(SLUICE_TRY(rdkafka::RdkafkaAdmin::open(settings)));
}

Result<std::unique_ptr<Producer>> open_producer(const ConnectionSettings& settings,
                                                const ProducerOptions& options) {
  SLUICE_TRY(check_compression(options));
  return open_rdkafka_producer(settings, options);
}

}  // namespace sluice::client
