#include "kafka/rdkafka/admin_call.h"

#include <algorithm>
#include <set>
#include <thread>

namespace sluice::client::rdkafka {
namespace {

using namespace std::chrono_literals;

constexpr int poll_milliseconds = 20;
/// A request may be waiting on a broker that has gone. The next try picks a broker afresh.
constexpr auto first_timeout = 3s;
constexpr auto longest_pause = 250ms;
constexpr auto nudge_interval = 500ms;
constexpr int nudge_milliseconds = 200;

/// A broker to ask when the one named as controller is none of them, as in some clusters that only
/// speak Kafka's protocol.
std::optional<std::int32_t> controller_stand_in(Handle& handle, const rd_kafka_metadata_t& view) {
  const std::span brokers(view.brokers, static_cast<std::size_t>(view.broker_cnt));
  const auto is_listed = [&](std::int32_t id) {
    return std::ranges::contains(brokers, id, &rd_kafka_metadata_broker_t::id);
  };
  if (brokers.empty() || is_listed(rd_kafka_controllerid(handle.get(), 0))) return std::nullopt;
  return is_listed(view.orig_broker_id) ? view.orig_broker_id : brokers.front().id;
}

}  // namespace

Result<> run(Handle& handle, std::chrono::milliseconds wait, const AdminCall& call) {
  const auto began = Clock::now();
  const auto deadline = began + wait;
  auto pause = 10ms;
  auto next_nudge = began + nudge_interval;
  std::optional<std::int32_t> stand_in;
  for (std::chrono::milliseconds timeout = call.slow ? wait : first_timeout;;
       pause = std::min(pause * 2, longest_pause)) {
    const Queue queue(rd_kafka_queue_new(handle.get()));
    const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
        rd_kafka_AdminOptions_new(handle.get(), RD_KAFKA_ADMIN_OP_ANY));
    rd_kafka_AdminOptions_set_request_timeout(
        options.get(), milliseconds_until(std::min(deadline, Clock::now() + timeout)), nullptr, 0);
    const auto asked = std::exchange(stand_in, std::nullopt);
    if (asked) rd_kafka_AdminOptions_set_broker(options.get(), *asked, nullptr, 0);
    call.send(options.get(), queue.get());

    Event answer;
    while (!answer && !stand_in) {
      SLUICE_TRY(handle.poll());
      if (handle.hopeless(Clock::now() - began) || Clock::now() > deadline + 500ms) {
        return fail(handle.explain(to_error(RD_KAFKA_RESP_ERR__TIMED_OUT)));
      }
      if (Clock::now() >= next_nudge) {
        // librdkafka sends some requests only to the broker that it last heard named as controller,
        // and waits for that one for ever. Fresh metadata names another.
        const auto view = handle.metadata(Handle::Topics::Known, nudge_milliseconds);
        if (view && call.any_broker && !asked) stand_in = controller_stand_in(handle, **view);
        next_nudge = Clock::now() + nudge_interval;
      }
      answer.reset(rd_kafka_queue_poll(queue.get(), poll_milliseconds));
    }
    if (!answer) continue;
    const rd_kafka_resp_err_t code = rd_kafka_event_error(answer.get());
    Result<> result = code == RD_KAFKA_RESP_ERR_NO_ERROR ? call.receive(answer.get()) : check(code);
    if (result || result.error().fault != Fault::Unavailable) return result;
    if (Clock::now() + pause >= deadline) return fail(handle.explain(result.error()));
    if (code == RD_KAFKA_RESP_ERR__TIMED_OUT) timeout *= 3;
    std::this_thread::sleep_for(pause);
  }
}

std::vector<const char*> c_strings(std::span<const std::string> names) {
  // librdkafka refuses a request that names something twice.
  std::set<std::string_view> seen;
  std::vector<const char*> pointers;
  for (const std::string& name : names) {
    if (seen.insert(name).second) pointers.push_back(name.c_str());
  }
  return pointers;
}

}  // namespace sluice::client::rdkafka
