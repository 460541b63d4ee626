#pragma once

#include <map>
#include <mutex>
#include <string>

#include "kafka/rdkafka/objects.h"

namespace sluice::client::rdkafka {

/// What a broker, or a proxy, has said of the records that it refused. librdkafka frees that text
/// before the delivery report, so it is copied on the thread that reads the answer.
class RefusalReasons {
 public:
  /// Keeps the reason for a refused record. librdkafka's `on_acknowledgement` interceptor calls it.
  void note(const rd_kafka_message_t& message);

  /// Gives and forgets the reason for a delivery report's record. Empty if there was none, or the
  /// record only shared a batch with one that was refused.
  std::string take(const rd_kafka_message_t& message);

 private:
  std::mutex mutex_;
  /// By the opaque pointer that each record was produced with.
  std::map<const void*, std::string> texts_;
};

}  // namespace sluice::client::rdkafka
