#include "kafka/rdkafka/reasons.h"

#include <algorithm>
#include <new>
#include <string_view>
#include <utility>

namespace sluice::client::rdkafka {
namespace {

/// librdkafka's own words for the other records of a batch. Their error code does not always
/// differ.
constexpr std::string_view bystander = "Failed to append record because it was part of a batch";

}  // namespace

void RefusalReasons::note(const rd_kafka_message_t& message) try {
  // A code below zero comes from librdkafka itself, not from a broker.
  if (message.err <= RD_KAFKA_RESP_ERR_NO_ERROR) return;
  const char* const said = rd_kafka_message_produce_errstr(&message);
  if (said == nullptr || std::string_view(said).starts_with(bystander)) return;
  std::string text = said;
  std::ranges::replace_if(text, [](unsigned char each) { return each < ' '; }, ' ');
  const std::scoped_lock lock(mutex_);
  texts_[message._private] = std::move(text);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the error code still arrives.
}

std::string RefusalReasons::take(const rd_kafka_message_t& message) {
  const std::scoped_lock lock(mutex_);
  auto found = texts_.extract(message._private);
  return found ? std::move(found.mapped()) : std::string();
}

}  // namespace sluice::client::rdkafka
