#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sluice/proxy/context.h"
#include "sluice/proxy/message.h"
#include "sluice/wire/messages/produce.h"

// Rejects some partitions of a Produce as a broker would, and lets the others go on.

namespace sluice::proxy {

/// The reason for closing on a producer with acks=0. A broker has no other way to tell it either.
inline constexpr const char* unacknowledged_rejection = "it rejected records that came with acks=0";

/// Why one partition's whole batch is not written.
struct Rejection {
  using RecordError = wire::ProduceResponse::BatchIndexAndErrorMessage;

  /// Indexes in the request's `topic_data`, and in that topic's `partition_data`.
  std::size_t topic = 0;
  std::size_t partition = 0;
  wire::ErrorCode code = wire::ErrorCode::None;
  /// `message` and `records` reach clients from v8. The records may be in any order.
  std::optional<std::string> message;
  std::vector<RecordError> records;
};

/// The result for `request`: it goes on without the rejected partitions, or is answered here if
/// none is left. A partition that it names twice is rejected both times, as there is only one
/// answer. With acks=0 the connection closes after it, and the caller should log the cause.
///
/// It uses the filter's `carry`. The filter has to hand each Produce response to
/// `merge_rejections`.
RequestResult reject_partitions(Request<wire::ProduceRequest> request,
                                std::vector<Rejection> rejections, const Context& context);

/// Adds the request's rejections, if it had any, and puts all in the order of the request.
void merge_rejections(Response<wire::ProduceResponse> response);

}  // namespace sluice::proxy
