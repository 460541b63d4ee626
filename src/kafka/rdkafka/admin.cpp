#include "kafka/rdkafka/admin.h"

#include <algorithm>
#include <set>

#include "kafka/client/errors.h"
#include "kafka/client/tiered_storage.h"
#include "kafka/rdkafka/admin_call.h"

namespace sluice::client::rdkafka {
namespace {

using namespace std::chrono_literals;

std::string id_of(const rd_kafka_Uuid_t* uuid) {
  std::string id;
  append_big_endian(id, rd_kafka_Uuid_most_significant_bits(uuid));
  append_big_endian(id, rd_kafka_Uuid_least_significant_bits(uuid));
  return id.find_first_not_of('\0') == std::string::npos ? "" : id;
}

Result<TopicLayout> layout_of(const rd_kafka_TopicDescription_t* description) {
  const std::string name = rd_kafka_TopicDescription_name(description);
  if (const auto status = check(rd_kafka_TopicDescription_error(description)); !status) {
    if (status.error().fault == Fault::NotFound) return fail(missing_topic(name));
    return fail(within_topic(status.error(), name));
  }
  const auto partitions = array_of(rd_kafka_TopicDescription_partitions, description);
  TopicLayout layout{.topic = {name, id_of(rd_kafka_TopicDescription_topic_id(description)),
                               static_cast<PartitionId>(partitions.size()),
                               rd_kafka_TopicDescription_is_internal(description) != 0},
                     .leaders = std::vector<std::int32_t>(partitions.size(), -1)};
  for (const auto* partition : partitions) {
    const auto index = static_cast<std::size_t>(rd_kafka_TopicPartitionInfo_partition(partition));
    const rd_kafka_Node_t* leader = rd_kafka_TopicPartitionInfo_leader(partition);
    if (leader != nullptr && index < partitions.size()) {
      layout.leaders[index] = rd_kafka_Node_id(leader);
    }
    layout.replication = std::max(layout.replication,
                                  array_of(rd_kafka_TopicPartitionInfo_replicas, partition).size());
  }
  return layout;
}

/// The result for each key, in the order of `keys`.
template <typename Key, typename T>
std::vector<Result<T>> in_order(std::span<const Key> keys, const std::map<Key, Result<T>>& found) {
  std::vector<Result<T>> results;
  results.reserve(keys.size());
  for (const Key& key : keys) {
    const auto entry = found.find(key);
    results.push_back(entry == found.end() ? unanswered() : entry->second);
  }
  return results;
}

/// An answer with gaps is kept when time runs out. Any other failure is the whole call's.
template <typename T>
Result<std::vector<Result<T>>> conclude(const Result<>& status, std::vector<Result<T>> results) {
  if (!status && (results.empty() || status.error().fault != Fault::Unavailable)) {
    return fail(status.error());
  }
  return results;
}

}  // namespace

Result<RdkafkaAdmin> RdkafkaAdmin::open(const ConnectionSettings& settings) {
  RdkafkaAdmin admin;
  admin.properties_ = settings.librdkafka;
  admin.handle_ = SLUICE_TRY(Handle::open(admin.properties_, {}));
  return admin;
}

Result<std::vector<std::string>> RdkafkaAdmin::sorted_topic_names(std::chrono::milliseconds wait) {
  // The call that lists topics blocks, deaf to a refused login, so another one goes first.
  const auto deadline = Clock::now() + wait + 1s;
  std::vector<std::string> names;
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_DescribeCluster(handle_->get(), options, queue);
  };
  const auto receive = [&](rd_kafka_event_t*) -> Result<> {
    const Metadata metadata =
        SLUICE_TRY(handle_->metadata(Handle::Topics::All, milliseconds_until(deadline)));
    for (int i = 0; i < metadata->topic_cnt; ++i) names.emplace_back(metadata->topics[i].topic);
    return {};
  };
  SLUICE_TRY(run(*handle_, wait, {.send = send, .receive = receive, .any_broker = true}));
  std::ranges::sort(names);
  return names;
}

Result<std::vector<TopicLayout>> RdkafkaAdmin::topics(std::span<const std::string> names,
                                                      std::chrono::milliseconds wait) {
  if (!names.empty()) return all_of(SLUICE_TRY(describe(names, wait)));
  return topics_where(any_topic, wait);
}

Result<std::vector<TopicLayout>> RdkafkaAdmin::topics_where(const TopicTest& wanted,
                                                            std::chrono::milliseconds wait) {
  auto listed = SLUICE_TRY(sorted_topic_names(wait));
  std::erase_if(listed, std::not_fn(wanted));
  auto layouts = SLUICE_TRY(describe(listed, wait));
  std::erase_if(layouts, [](const auto& each) {
    return !each && each.error().fault == Fault::NotFound;  // Deleted since it was listed.
  });
  return all_of(std::move(layouts));
}

Result<std::vector<Result<TopicLayout>>> RdkafkaAdmin::describe(std::span<const std::string> names,
                                                                std::chrono::milliseconds wait) {
  std::vector<Result<TopicLayout>> results;
  if (names.empty()) return results;
  auto pointers = c_strings(names);
  const Owned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> collection(
      rd_kafka_TopicCollection_of_topic_names(pointers.data(), pointers.size()));
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_DescribeTopics(handle_->get(), collection.get(), options, queue);
  };
  const auto receive = [&](rd_kafka_event_t* answer) {
    std::map<std::string, Result<TopicLayout>> found;
    for (const auto* each : array_of(rd_kafka_DescribeTopics_result_topics, answer)) {
      found.emplace(rd_kafka_TopicDescription_name(each), layout_of(each));
    }
    results = in_order(names, found);
    return settled(results);
  };
  const Result<> status =
      run(*handle_, wait, {.send = send, .receive = receive, .any_broker = true});
  return conclude(status, std::move(results));
}

Result<Properties> RdkafkaAdmin::settings(const std::string& topic,
                                          std::chrono::milliseconds wait) {
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  Properties found;
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_ConfigResource_t* asked = resource.get();
    rd_kafka_DescribeConfigs(handle_->get(), &asked, 1, options, queue);
  };
  const auto receive = [&](rd_kafka_event_t* answer) -> Result<> {
    for (const auto* each : array_of(rd_kafka_DescribeConfigs_result_resources, answer)) {
      SLUICE_TRY(check(rd_kafka_ConfigResource_error(each)));
      for (const auto* entry : array_of(rd_kafka_ConfigResource_configs, each)) {
        const char* const value = rd_kafka_ConfigEntry_value(entry);
        if (value != nullptr) found[rd_kafka_ConfigEntry_name(entry)] = value;
      }
    }
    return {};
  };
  SLUICE_TRY(run(*handle_, wait, {.send = send, .receive = receive, .any_broker = true}));
  return found;
}

Result<std::vector<Result<Offset>>> RdkafkaAdmin::offsets(
    std::span<const TopicPartition> partitions, std::int64_t time, Isolation isolation) {
  std::vector<Result<Offset>> results;
  if (partitions.empty()) return results;
  std::set<TopicPartition> open(partitions.begin(), partitions.end());
  std::map<TopicPartition, Result<Offset>> found;
  bool again = false;

  const auto send = [&](auto* options, auto* queue) {
    const std::vector<TopicPartition> asked(open.begin(), open.end());
    if (std::exchange(again, true)) {
      // librdkafka would go on asking the leaders that it remembers.
      std::vector<std::string> names;
      std::ranges::transform(asked, std::back_inserter(names), &TopicPartition::topic);
      std::ignore = describe(names, 1s);
    }
    rd_kafka_AdminOptions_set_isolation_level(
        options, isolation == Isolation::Committed ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                                                   : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED);
    rd_kafka_ListOffsets(handle_->get(), make_list(asked, time).get(), options, queue);
  };
  const auto receive = [&](rd_kafka_event_t* answer) {
    for (const auto* info : array_of(rd_kafka_ListOffsets_result_infos, answer)) {
      const auto& entry = *rd_kafka_ListOffsetsResultInfo_topic_partition(info);
      const TopicPartition partition = partition_of(entry);
      Result<Offset>& result = found[partition] = std::max<Offset>(
          time == newest_stamp ? rd_kafka_ListOffsetsResultInfo_timestamp(info) : entry.offset, -1);
      if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        result = fail(to_error(entry.err).within(name_of(partition)));
      }
      // A leader that has just been chosen may not know its partition yet.
      if (entry.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
        result.error().fault = Fault::Unavailable;
      }
      if (result || result.error().fault != Fault::Unavailable) open.erase(partition);
    }
    results = in_order(partitions, found);
    return settled(results);
  };
  const auto allowance = lookup_allowance(time);
  const bool slow = allowance > 0ms;
  const auto began = Clock::now();
  Result<> status =
      run(*handle_, usual_wait + allowance, {.send = send, .receive = receive, .slow = slow});
  if (!status && slow && Clock::now() - began > allowance && !handle_->trouble()) {
    status = fail(slow_lookup(status.error()));
    for (auto& result : results) result = result.transform_error(slow_lookup);
  }
  return conclude(status, std::move(results));
}

Result<Positions> RdkafkaAdmin::known_offsets(std::span<const TopicLayout> topics,
                                              std::int64_t time) {
  std::vector<TopicPartition> led;
  for (const auto& [topic, leaders, replication] : topics) {
    for (PartitionId id = 0; id < topic.partitions; ++id) {
      if (leaders[static_cast<std::size_t>(id)] >= 0) led.push_back({topic.name, id});
    }
  }
  const auto found = SLUICE_TRY(offsets(led, time, Isolation::Uncommitted));
  Positions positions;
  for (std::size_t i = 0; i < led.size(); ++i) {
    if (found[i]) positions[led[i]] = *found[i];
  }
  return positions;
}

}  // namespace sluice::client::rdkafka
