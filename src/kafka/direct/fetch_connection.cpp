#include "kafka/direct/fetch_connection.h"

#include <algorithm>

#include "base/core/units.h"
#include "kafka/direct/offsets.h"
#include "sluice/wire/messages/fetch.h"

namespace sluice::client::direct {
namespace {

using wire::ErrorCode;

constexpr std::int16_t fetch_cap = 17;
constexpr std::int16_t first_with_batches = 4;
constexpr std::int16_t first_with_topic_ids = 13;
/// How long the broker holds a fetch that has nothing to return.
constexpr milliseconds usual_poll(500);
/// How many times stalls may double `usual_poll`. Before Kafka 3.8, a broker gives up a read from
/// tiered storage when the poll is over.
constexpr int most_doublings = 5;
/// The pause between stalled fetches, for a broker that answers an empty fetch at once.
constexpr milliseconds stall_pause(20);
/// A broker sends a batch whole. A response that passes what was asked for by more than this needs
/// a loan from `LargeBatchMemory`.
constexpr std::size_t usual_excess = 4 * mib;

PartitionResponse failure(const PartitionRequest& request, Error error) {
  return {.visible = {.next = request.from, .error = std::move(error)}};
}

Error truncated() {
  return {Fault::NotFound,
          "the log was truncated, so it no longer holds the records that were being read"};
}

wire::FetchRequest make_request(std::span<const PartitionRequest> requests, std::size_t max_bytes,
                                Isolation isolation, milliseconds poll) {
  wire::FetchRequest message;
  message.max_wait_ms = static_cast<std::int32_t>(poll.count());
  message.min_bytes = 1;
  message.max_bytes = static_cast<std::int32_t>(max_bytes);
  message.isolation_level = isolation == Isolation::Committed ? 1 : 0;
  for (const PartitionRequest& request : requests) {
    // The broker fills the response in this order, so a topic may have to be named twice.
    if (message.topics.empty() || message.topics.back().topic != request.partition.topic) {
      auto& topic = message.topics.emplace_back();
      topic.topic = request.partition.topic;
      topic.topic_id = wire::Uuid::of(request.topic_id);
    }
    auto& partition = message.topics.back().partitions.emplace_back();
    partition.partition = request.partition.partition;
    partition.current_leader_epoch = request.leader_epoch;
    partition.fetch_offset = request.from;
    partition.last_fetched_epoch = request.last_epoch;
    partition.partition_max_bytes = static_cast<std::int32_t>(request.max_bytes);
  }
  return message;
}

PartitionResponse read_answer(const PartitionRequest& request, const auto& reply,
                              Isolation isolation) {
  if (reply.error_code == ErrorCode::CorruptMessage) {
    return failure(request, {Fault::Corrupt, "the broker found its own copy of the batch corrupt"});
  }
  if (reply.error_code != ErrorCode::None) return failure(request, leader_error(reply.error_code));
  if (reply.diverging_epoch.end_offset >= 0) return failure(request, truncated());

  PartitionData fetched{.records = reply.records.value_or(Bytes()),
                        .high_watermark = reply.high_watermark};
  const bool committed = isolation == Isolation::Committed;
  if (committed && reply.aborted_transactions) {
    for (const auto& aborted : *reply.aborted_transactions) {
      fetched.aborted.push_back({aborted.producer_id, aborted.first_offset});
    }
  }
  return {.visible = visible_batches(std::move(fetched), request.from, request.to),
          .end = committed ? reply.last_stable_offset : reply.high_watermark};
}

bool is_stall(std::span<const PartitionRequest> requests,
              std::span<const PartitionResponse> answers) {
  bool behind = false;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (answers[i].visible.next > requests[i].from) return false;
    behind |= !answers[i].visible.error && requests[i].from < answers[i].end;
  }
  return behind;
}

}  // namespace

std::vector<PartitionResponse> FetchConnection::fetch(std::span<const PartitionRequest> requests,
                                                      std::size_t max_bytes, Buffer& buffer) {
  // A broker that enforces a quota does not listen until the time is up.
  if (throttled()) cluster_.signal().sleep(std::exchange(throttle_, {}));
  if (stalls_ > 1) cluster_.signal().sleep(stall_pause);
  response_size_ = 0;
  auto answers = exchange(requests, max_bytes, buffer);
  stalls_ = answers && is_stall(requests, *answers) ? std::min(stalls_ + 1, most_doublings) : 0;
  if (answers) return *std::move(answers);

  connection_.reset();
  std::vector<PartitionResponse> failures;
  for (const PartitionRequest& request : requests)
    failures.push_back(failure(request, answers.error()));
  return failures;
}

Result<std::vector<PartitionResponse>> FetchConnection::exchange(
    std::span<const PartitionRequest> requests, std::size_t max_bytes, Buffer& buffer) {
  if (!connection_) connection_ = SLUICE_TRY(cluster_.connect(address_, timeout_));
  const bool have_ids =
      std::ranges::none_of(requests, &std::string::empty, &PartitionRequest::topic_id);
  const auto version = SLUICE_TRY(
      connection_->version<wire::FetchRequest>(have_ids ? fetch_cap : first_with_topic_ids - 1));
  if (version < first_with_batches)
    return fail(Fault::Unsupported, "the broker is older than Kafka 0.11");

  connection_->before_response(
      [this, max_bytes](std::size_t size) { return admit_response(size, max_bytes); });
  const milliseconds poll = std::min(usual_poll * (1 << stalls_), timeout_);
  const auto response = SLUICE_TRY(connection_->call(
      make_request(requests, max_bytes, isolation_, poll), version, buffer, timeout_ + poll));
  response_size_ = connection_->last_call().response_size;
  round_trip_ = std::min(round_trip_, connection_->last_call().first_byte);
  throttle_ = milliseconds(response.throttle_time_ms);
  if (response.error_code != ErrorCode::None) return fail(leader_error(response.error_code));

  const bool by_id = version >= first_with_topic_ids;
  std::map<std::pair<Bytes, PartitionId>, std::size_t> places;
  std::vector<PartitionResponse> answers;
  for (const PartitionRequest& request : requests) {
    places[{by_id ? request.topic_id : request.partition.topic, request.partition.partition}] =
        answers.size();
    // A partition that the response leaves out has simply made no progress.
    answers.push_back({.visible = {.next = request.from}, .end = no_end});
  }
  for (const auto& topic : response.responses) {
    const Bytes name = by_id ? topic.topic_id.view() : topic.topic;
    for (const auto& reply : topic.partitions) {
      const auto place = places.find({name, reply.partition_index});
      if (place == places.end()) continue;
      const PartitionRequest& request = requests[place->second];
      answers[place->second] = reply.error_code == ErrorCode::OffsetOutOfRange
                                   ? out_of_range(request)
                                   : read_answer(request, reply, isolation_);
    }
  }
  return answers;
}

Result<> FetchConnection::admit_response(std::size_t size, std::size_t asked) {
  if (size <= asked + usual_excess) return {};
  LargeBatchMemory& memory = LargeBatchMemory::shared();
  if (size > memory.largest_loan) {
    return fail(Fault::Limit,
                "its response takes more than the {} that Sluice's memory limit allows",
                format_size(memory.largest_loan));
  }
  loan_ = {};
  loan_ = SLUICE_TRY(memory.fetched.borrow(size, [this] { return cluster_.signal().check(); }));
  return {};
}

PartitionResponse FetchConnection::out_of_range(const PartitionRequest& request) {
  const OffsetQuery query{request.partition, request.leader_epoch};
  const auto start =
      list_offsets(cluster_, address_, {&query, 1}, earliest_time, isolation_, timeout_);
  if (!start) return failure(request, start.error());
  if (start->front() <= request.from) return failure(request, truncated());
  return {.visible = {.next = start->front()}, .lost = true, .end = no_end};
}

}  // namespace sluice::client::direct
