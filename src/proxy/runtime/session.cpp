#include "proxy/runtime/session.h"

#include "net/core/tls_failure.h"
#include "proxy/chain/frame.h"
#include "proxy/runtime/tls.h"

namespace sluice::proxy {
namespace {

/// A side is not read while this much of what it has sent waits to go on.
constexpr std::size_t high_water = 256 * kib;
/// The most memory that a client's frame gets before its bytes arrive. The usual largest request
/// fits.
constexpr std::size_t trusted_size = 2 * mib;
/// Reads before the loop's other connections get their turn.
constexpr int reads_in_a_turn = 16;

void add(Counter& counter, std::uint64_t amount) {
  counter.fetch_add(amount, std::memory_order_relaxed);
}

}  // namespace

ProxySession::ProxySession(Worker& worker, const AcceptedClient& accepted)
    : worker_(worker),
      gateway_(*accepted.gateway),
      limits_(worker.state().limits),
      connection_(describe(accepted)),
      client_(Framer(limits_.max_frame, trusted_size)),
      broker_(Framer(limits_.max_frame, limits_.max_frame + size_prefix)) {}

void ProxySession::pump() {
  if (!chain_ && !ended_) greet_client();
  if (broker_.attached() && !broker_.open() && !broker_.ended()) greet_broker();
  for (int turn = 0; chain_ && !ended_; ++turn) {
    broker_.flush();
    client_.flush();
    if (turn == reads_in_a_turn) {
      if (!std::exchange(pump_posted_, true)) {
        worker_.loop()->post(
            [self = shared_from_this()] { self->after([&] { self->pump_posted_ = false; }); });
      }
      break;
    }
    const bool from_client = read_client();
    const bool from_broker = !ended_ && read_broker();
    if (!from_client && !from_broker) {
      if (!ended_) end_if_done();
      break;
    }
  }
  if (!ended_) return;
  chain_.reset();
  const bool client_done = client_.wind_down();
  if (broker_.wind_down() && client_done) leave();
}

bool ProxySession::read_client() {
  if (client_.ended() || client_fault_ || broker_.ended()) return false;
  const Chain::Load load = chain_->load();
  if (load.full || broker_.backlog() >= high_water || client_.backlog() >= high_water) {
    note_pause(load.deferring ? &gateway_.stats.deferred_nanoseconds
                              : &gateway_.stats.back_pressure_nanoseconds);
    return false;
  }
  note_pause(nullptr);
  if (last_byte_ && client_.bytes_read() >= *last_byte_ && !client_.framer().mid_frame())
    return false;

  std::vector<std::string> frames;
  const auto read = client_.receive(frames);
  if (!read) {
    client_fault_ = read.error();
  } else if (client_.tls_failed()) {
    client_fault_ = {Fault::Io, explain_client_failure(client_.tls())};
  }
  for (std::string& frame : frames) {
    add(gateway_.stats.bytes_from_clients, frame.size());
    chain_->from_client(std::move(frame));
  }
  return read.value_or(true);
}

bool ProxySession::read_broker() {
  const Chain::Load load = chain_->load();
  const std::size_t waiting = client_.backlog() + load.response_bytes;
  // A filter's answer may lie behind responses that have nowhere to go yet.
  broker_paused_ = waiting >= high_water && !load.asking;
  if (broker_paused_) return false;
  if (waiting + load.reply_bytes > 2 * std::max(limits_.max_frame, 64 * mib)) {
    client_.abandon();
    end(CloseReason::Stalled, LogLevel::Warning,
        "too many responses have piled up behind one that is not ready");
    return false;
  }

  std::vector<std::string> frames;
  const auto read = broker_.receive(frames);
  std::optional<Error> tls_failure;
  if (broker_.tls_failed())
    tls_failure = net::explain_tls_failure(broker_.tls(), broker_address_.host, true).error();
  for (std::string& frame : frames) chain_->from_broker(std::move(frame));
  if (!read) refuse_broker(read.error());
  if (tls_failure)
    lose_broker(CloseReason::Tls,
                tls_failure->within("broker " + broker_address_.to_string()).message);
  return read.value_or(false);
}

void ProxySession::note_pause(Counter* counter) {
  if (counter == pause_) return;
  const auto now = Clock::now();
  if (pause_ != nullptr) add(*pause_, std::chrono::nanoseconds(now - paused_at_).count());
  pause_ = counter;
  paused_at_ = now;
}

void ProxySession::admitted(wire::ApiKey key) {
  auto& requests = gateway_.stats.requests;
  if (const auto index = static_cast<std::size_t>(key); index < requests.size())
    add(requests[index], 1);
}

void ProxySession::to_broker(std::string frame) {
  broker_.send(std::move(frame));
  // Only the first request dials the broker, so a balancer's health check costs it nothing.
  if (!std::exchange(dialled_, true)) dial();
}

void ProxySession::to_client(std::string frame) {
  add(gateway_.stats.bytes_to_clients, frame.size());
  client_.send(std::move(frame));
}

void ProxySession::offload(Executor::Task work) {
  worker_.state().offloading.submit([loop = worker_.loop(), work = std::move(work)]() mutable {
    work();
    loop->post([work = std::move(work)] {});
  });
}

void ProxySession::drain() {
  after([this] {
    last_byte_ = client_.bytes_read() + client_.unread_bytes();
    if (!chain_) end(CloseReason::Drained);
  });
}

}  // namespace sluice::proxy
