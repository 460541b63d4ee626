#include "proxy/chain/produce_split.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "proxy/chain/topic_cache.h"

namespace sluice::proxy {
namespace {

using PartitionAnswer = wire::ProduceResponse::PartitionProduceResponse;
using TopicAnswer = wire::ProduceResponse::TopicProduceResponse;

/// What is kept of a request until its response.
struct Split {
  struct Topic {
    std::size_t place = 0;
    /// Each partition's position in the request.
    std::map<std::int32_t, std::size_t> places;
    std::map<std::int32_t, PartitionAnswer> rejected;
  };

  std::map<TopicKey, Topic> topics;
};

Split split_of(const wire::ProduceRequest& request, std::vector<Rejection> rejections) {
  Split split;
  for (const auto& data : request.topic_data) {
    auto& places =
        split.topics.try_emplace(topic_key(data), Split::Topic{.place = split.topics.size()})
            .first->second.places;
    for (const auto& partition : data.partition_data) {
      places.try_emplace(partition.index, places.size());
    }
  }
  for (Rejection& rejection : rejections) {
    const auto& data = request.topic_data.at(rejection.topic);
    const std::int32_t index = data.partition_data.at(rejection.partition).index;
    // librdkafka needs the record errors in order, as it walks the list once.
    std::ranges::stable_sort(rejection.records, {}, &Rejection::RecordError::batch_index);
    split.topics.at(topic_key(data))
        .rejected.try_emplace(index,
                              PartitionAnswer{.index = index,
                                              .error_code = rejection.code,
                                              .base_offset = -1,
                                              .record_errors = std::move(rejection.records),
                                              .error_message = std::move(rejection.message)});
  }
  return split;
}

/// Adds the rejections to the broker's `answers`, in the request's order. Whatever the broker
/// answers unasked goes last.
void merge(Split& split, std::vector<TopicAnswer>& answers) {
  std::vector<TopicAnswer> merged(split.topics.size());
  for (TopicAnswer& answer : answers) {
    const auto asked = split.topics.find(topic_key(answer));
    if (asked == split.topics.end()) {
      merged.push_back(std::move(answer));
    } else {
      std::ranges::move(answer.partition_responses,
                        std::back_inserter(merged[asked->second.place].partition_responses));
    }
  }
  for (auto& [key, topic] : split.topics) {
    TopicAnswer& answer = merged[topic.place];
    std::tie(answer.name, answer.topic_id) = key;
    for (auto& [index, rejected] : topic.rejected) {
      answer.partition_responses.push_back(std::move(rejected));
    }
    std::ranges::stable_sort(answer.partition_responses, {}, [&](const PartitionAnswer& partition) {
      const auto found = topic.places.find(partition.index);
      return found == topic.places.end() ? topic.places.size() : found->second;
    });
  }
  std::erase_if(merged,
                [](const TopicAnswer& answer) { return answer.partition_responses.empty(); });
  answers = std::move(merged);
}

}  // namespace

RequestResult reject_partitions(Request<wire::ProduceRequest> request,
                                std::vector<Rejection> rejections, const Context& context) {
  if (rejections.empty()) return context.forward_request();
  Split split = split_of(request.body(), std::move(rejections));

  auto& topics = request.edit().topic_data;
  for (auto& data : topics) {
    const auto& rejected = split.topics.at(topic_key(data)).rejected;
    std::erase_if(data.partition_data,
                  [&](const auto& partition) { return rejected.contains(partition.index); });
  }
  std::erase_if(topics, [](const auto& data) { return data.partition_data.empty(); });

  if (!request.expects_response()) {
    return (topics.empty() ? context.request_result().drop() : context.forward_request())
        .then_close(unacknowledged_rejection);
  }
  if (topics.empty()) {
    wire::ProduceResponse response;
    merge(split, response.responses);
    return context.request_result().respond(std::move(response));
  }
  request.carry(std::move(split));
  return context.forward_request();
}

void merge_rejections(Response<wire::ProduceResponse> response) {
  if (auto* split = response.carried<Split>()) merge(*split, response.edit().responses);
}

}  // namespace sluice::proxy
