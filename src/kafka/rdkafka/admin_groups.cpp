#include <algorithm>
#include <set>

#include "kafka/client/errors.h"
#include "kafka/rdkafka/admin.h"
#include "kafka/rdkafka/admin_call.h"

namespace sluice::client::rdkafka {
namespace {

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

ConsumerGroup group_of(const rd_kafka_ConsumerGroupDescription_t* description) {
  ConsumerGroup group{
      rd_kafka_ConsumerGroupDescription_group_id(description),
      rd_kafka_consumer_group_state_name(rd_kafka_ConsumerGroupDescription_state(description))};
  for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(description); ++i) {
    const auto* found = rd_kafka_ConsumerGroupDescription_member(description, i);
    GroupMember member{text_of(rd_kafka_MemberDescription_consumer_id(found)),
                       text_of(rd_kafka_MemberDescription_client_id(found)),
                       text_of(rd_kafka_MemberDescription_host(found))};
    const auto* assignment = rd_kafka_MemberDescription_assignment(found);
    for (const auto& entry : entries(rd_kafka_MemberAssignment_partitions(assignment))) {
      member.partitions.push_back(partition_of(entry));
    }
    group.members.push_back(std::move(member));
  }
  return group;
}

}  // namespace

/// With no `partitions`, every offset that the group has committed.
Result<Positions> RdkafkaAdmin::fetch_positions(
    const std::string& group, std::optional<std::span<const TopicPartition>> partitions) {
  // When a coordinator answers that it has moved or is not ready, librdkafka tells the client's own
  // group, and crashes if there is none. So positions go through a client that names a group. It
  // subscribes to nothing, and so never joins.
  if (!positions_handle_) {
    positions_handle_ = SLUICE_TRY(Handle::open(properties_, {.fixed = {{"group.id", group}}}));
  }
  const PartitionList list = partitions ? make_list(*partitions) : PartitionList();
  const Owned<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy>
      request(rd_kafka_ListConsumerGroupOffsets_new(group.c_str(), list.get()));
  Positions positions;
  const auto send = [&](auto* options, auto* queue) {
    auto* only = request.get();
    rd_kafka_ListConsumerGroupOffsets(positions_handle_->get(), &only, 1, options, queue);
  };
  const auto receive = [&](rd_kafka_event_t* answer) -> Result<> {
    for (const auto* each : array_of(rd_kafka_ListConsumerGroupOffsets_result_groups, answer)) {
      SLUICE_TRY(check(rd_kafka_group_result_error(each)));
      for (const auto& entry : entries(rd_kafka_group_result_partitions(each))) {
        SLUICE_TRY(check(entry.err));
        if (entry.offset >= 0) positions[partition_of(entry)] = entry.offset;
      }
    }
    return {};
  };
  const Result<> status = run(*positions_handle_, usual_wait, {send, receive});
  if (!status) return fail(within_group(status.error(), group));
  return positions;
}

Result<Positions> RdkafkaAdmin::positions(const std::string& group) {
  return fetch_positions(group, std::nullopt);
}

Result<std::vector<Offset>> RdkafkaAdmin::committed(const std::string& group,
                                                    std::span<const TopicPartition> partitions) {
  std::vector<Offset> offsets;
  if (partitions.empty()) return offsets;
  const auto found = SLUICE_TRY(fetch_positions(group, partitions));
  for (const TopicPartition& partition : partitions) {
    const auto entry = found.find(partition);
    offsets.push_back(entry == found.end() ? -1 : entry->second);
  }
  return offsets;
}

Result<std::vector<std::string>> RdkafkaAdmin::group_names() {
  std::set<std::string> names;
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_ListConsumerGroups(handle_->get(), options, queue);
  };
  const auto receive = [&](rd_kafka_event_t* answer) -> Result<> {
    // Each broker lists its own groups, so one failure would leave a hole.
    for (const auto* error : array_of(rd_kafka_ListConsumerGroups_result_errors, answer)) {
      SLUICE_TRY(check(error));
    }
    for (const auto* each : array_of(rd_kafka_ListConsumerGroups_result_valid, answer)) {
      names.emplace(rd_kafka_ConsumerGroupListing_group_id(each));
    }
    return {};
  };
  SLUICE_TRY(run(*handle_, usual_wait, {send, receive}));
  return std::vector(names.begin(), names.end());
}

Result<std::vector<ConsumerGroup>> RdkafkaAdmin::groups(std::span<const std::string> names) {
  std::vector<ConsumerGroup> groups;
  if (names.empty()) return groups;
  std::map<std::string, ConsumerGroup> found;
  auto pointers = c_strings(names);
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_DescribeConsumerGroups(handle_->get(), pointers.data(), pointers.size(), options,
                                    queue);
  };
  const auto receive = [&](rd_kafka_event_t* answer) -> Result<> {
    for (const auto* each : array_of(rd_kafka_DescribeConsumerGroups_result_groups, answer)) {
      const std::string name = rd_kafka_ConsumerGroupDescription_group_id(each);
      const Result<> status = check(rd_kafka_ConsumerGroupDescription_error(each));
      if (!status && status.error().fault != Fault::NotFound) {
        return fail(within_group(status.error(), name));
      }
      found[name] = status ? group_of(each) : ConsumerGroup{name, "Dead"};
    }
    const auto known = [&](const std::string& name) { return found.contains(name); };
    return std::ranges::all_of(names, known) ? Result<>() : unanswered();
  };
  SLUICE_TRY(run(*handle_, usual_wait, {send, receive}));
  for (const std::string& name : names) groups.push_back(found.at(name));
  return groups;
}

}  // namespace sluice::client::rdkafka
