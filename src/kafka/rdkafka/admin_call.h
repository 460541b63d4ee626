#pragma once

#include <functional>

#include "kafka/rdkafka/handle.h"

namespace sluice::client::rdkafka {

/// One of librdkafka's asynchronous admin requests.
struct AdminCall {
  std::function<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)> send;
  /// Takes the answer. `Fault::Unavailable` asks for another try.
  std::function<Result<>(rd_kafka_event_t*)> receive;
  /// librdkafka sends the request to the controller, but any broker can answer.
  bool any_broker = false;
  /// The broker may work on the request for long, and a retry would only start that work anew.
  bool slow = false;
};

/// Sends `call` until `receive` is content, waiting is useless or `wait` is over.
Result<> run(Handle& handle, std::chrono::milliseconds wait, const AdminCall& call);

/// The first of `results` that is worth another try, as a failure.
template <typename T>
Result<> settled(const std::vector<Result<T>>& results) {
  for (const Result<T>& result : results) {
    if (!result && result.error().fault == Fault::Unavailable) return fail(result.error());
  }
  return {};
}

/// The failure of an item that the broker's answer leaves out.
inline std::unexpected<Error> unanswered() {
  return fail(Fault::Unavailable, "the broker's answer is incomplete");
}

/// Pointers into `names`, each name once.
std::vector<const char*> c_strings(std::span<const std::string> names);

}  // namespace sluice::client::rdkafka
