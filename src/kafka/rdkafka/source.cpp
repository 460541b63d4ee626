#include "kafka/rdkafka/admin.h"
#include "kafka/rdkafka/fetchers.h"
#include "kafka/rdkafka/open.h"

namespace sluice::client {
namespace {

class RdkafkaSource final : public Source {
 public:
  explicit RdkafkaSource(rdkafka::RdkafkaAdmin admin) : admin_(std::move(admin)) {}

  Result<std::vector<Topic>> topics(std::span<const std::string> names,
                                    std::chrono::milliseconds wait) override {
    std::vector<Topic> found;
    for (auto& layout : SLUICE_TRY(admin_.topics(names, wait)))
      found.push_back(std::move(layout.topic));
    return found;
  }

  Result<std::vector<Offset>> offsets(std::span<const TopicPartition> partitions, std::int64_t time,
                                      Isolation isolation) override {
    return rdkafka::all_of(SLUICE_TRY(admin_.offsets(partitions, time, isolation)));
  }

  Result<std::vector<Offset>> committed(const std::string& group,
                                        std::span<const TopicPartition> partitions) override {
    return admin_.committed(group, partitions);
  }

  Result<std::unique_ptr<Fetcher>> fetcher(FetchOptions options) override {
    auto ranges = rdkafka::make_range_fetcher(admin_, options);
    if (!options.group) return ranges;
    return rdkafka::make_group_fetcher(admin_, std::move(options), std::move(ranges));
  }

  [[nodiscard]] std::string_view name() const override { return "librdkafka"; }

 private:
  rdkafka::RdkafkaAdmin admin_;
};

}  // namespace

Result<std::unique_ptr<Source>> open_rdkafka_source(const ConnectionSettings& settings) {
  return std::make_unique<RdkafkaSource>(SLUICE_TRY(rdkafka::RdkafkaAdmin::open(settings)));
}

}  // namespace sluice::client
