#include "base/core/units.h"
#include "proxy/runtime/session.h"

namespace sluice::proxy {
namespace {

/// How long a peer has to hang up in its turn, once all has been sent to it.
constexpr std::chrono::seconds linger_time{2};

}  // namespace

bool ProxySession::Stall::lasted(bool waiting, std::uint64_t progress, Clock::time_point now,
                                 Clock::duration limit) {
  if (std::exchange(seen, progress) != progress || !waiting) since.reset();
  if (waiting && !since) since = now;
  return waiting && now - *since >= limit;
}

void ProxySession::end(CloseReason cause, LogLevel level, std::string_view reason) {
  if (std::exchange(ended_, true)) return;
  if (chain_) chain_->detach();
  note_pause(nullptr);
  ++gateway_.stats.ended[std::to_underlying(cause)];
  explained_ = !reason.empty();
  if (explained_) log(level, formatted("closed: {}", reason));
}

void ProxySession::end_if_done() {
  const Chain::Load load = chain_->load();
  const Framer& unfinished = client_.framer();
  if (broker_.ended()) {
    if (load.responses_inside > 0) return;
    if (load.unanswered == 0 && load.requests_inside > 0) {
      return end(CloseReason::Broker, LogLevel::Warning,
                 formatted("broker {} hung up, and {} requests that filters held are lost",
                           broker_address_.to_string(), load.requests_inside));
    }
    if (load.unanswered == 0 && !broker_.framer().mid_frame()) return end(CloseReason::Broker);
    return end(CloseReason::Broker, LogLevel::Warning,
               formatted("broker {} hung up with {} of the client's requests unanswered{}",
                         broker_address_.to_string(), load.unanswered,
                         broker_.bytes_read() == 0 && broker_.tls() == nullptr
                             ? "; if it keeps doing so, it may expect TLS or a login"
                             : ""));
  }
  // A request that needs no answer must not be lost with its client.
  if (load.requests_inside > 0) return;
  if (client_fault_) return refuse_client(*client_fault_);
  if (client_.ended() && unfinished.mid_frame()) {
    return end(CloseReason::BadFrame, LogLevel::Warning,
               "the client hung up in the middle of a frame, after " + unfinished.progress());
  }
  if (client_.ended()) return end(CloseReason::Client);
  if (last_byte_ && load.unanswered == 0 && pause_ == nullptr && !unfinished.mid_frame())
    end(CloseReason::Drained);
}

void ProxySession::refuse_client(const Error& sent) {
  switch (sent.fault) {
    case Fault::Denied:
      return end(CloseReason::Tls, LogLevel::Warning,
                 "TLS was found on a listener that has none; check the client's security.protocol");
    case Fault::Io:
      return end(CloseReason::Tls, LogLevel::Warning, sent.message);
    default:
      return end(CloseReason::BadFrame, LogLevel::Warning, "the client sent " + sent.message);
  }
}

void ProxySession::refuse_broker(const Error& sent) {
  const std::string broker = broker_address_.to_string();
  if (sent.fault != Fault::Denied)
    return lose_broker(CloseReason::BadFrame, formatted("broker {} sent {}", broker, sent.message));
  lose_broker(
      CloseReason::Tls,
      formatted("TLS was found at broker {}; check the cluster's security.protocol", broker));
}

void ProxySession::lose_broker(CloseReason cause, std::string_view reason) {
  broker_.abandon();
  if (ended_ && !explained_) report_loss(reason);
  end(cause, LogLevel::Warning, reason);
}

/// Logs the requests that never reached the broker: one with acks=0 would leave no other trace.
void ProxySession::report_loss(std::string_view reason) {
  if (const std::size_t lost = broker_.take_dropped(); lost > 0) {
    log(LogLevel::Warning, formatted("lost {} of requests: {}", format_size(lost), reason));
  }
}

void ProxySession::tick(Clock::time_point now) {
  const bool moved = moves_seen_ && moves_seen_ != gateway_.brokers.moves();
  const bool resting = !ended_ && !moved && dialled_ && pause_ == nullptr && client_.open() &&
                       (broker_.open() || !broker_.attached()) &&
                       client_.backlog() + broker_.backlog() == 0 &&
                       !client_.framer().mid_frame() && !broker_.framer().mid_frame();
  if (!resting) after([&] { check_limits(now); });
}

void ProxySession::check_limits(Clock::time_point now) {
  const auto limit = limits_.stall_timeout;
  const auto stalled = [&](std::string_view what) {
    return formatted("{} for {} ms (proxy.limits.stall_timeout)", what, limit.count());
  };
  if (now >= handshake_deadline_ && !client_.open() && !ended_) {
    end(CloseReason::Tls, LogLevel::Warning, "the client did not finish its TLS handshake in time");
  }
  if (now >= handshake_deadline_ && broker_.attached() && !broker_.open() && !broker_.ended()) {
    lose_broker(CloseReason::Tls, formatted("broker {} did not finish its TLS handshake in time",
                                            broker_address_.to_string()));
  }
  if (client_reading_.lasted(client_.backlog() > 0, client_.bytes_written(), now, limit)) {
    client_.abandon();
    end(CloseReason::Stalled, LogLevel::Warning, stalled("the client has read nothing"));
  }
  // A broker stops reading while its own answers wait, which is then not its fault.
  if (broker_reading_.lasted(broker_.open() && broker_.backlog() > 0 && (ended_ || !broker_paused_),
                             broker_.bytes_written(), now, limit)) {
    lose_broker(CloseReason::Stalled, stalled("the broker has read nothing"));
  }
  if (ended_) {
    if (lingering_.lasted(client_.backlog() + broker_.backlog() == 0, 0, now, linger_time)) leave();
    return;
  }
  // A client that is not read cannot be seen to leave.
  const bool owed = pause_ == &gateway_.stats.back_pressure_nanoseconds &&
                    client_.backlog() + broker_.backlog() == 0;
  if (broker_answering_.lasted(owed, broker_.bytes_read() + broker_.bytes_written(), now, limit)) {
    lose_broker(CloseReason::Stalled,
                stalled("the broker has not answered, with more requests waiting,"));
  }
  // Brokers close idle connections, but none knows of this one before its first request.
  const bool half_sent = client_.framer().mid_frame();
  if (client_sending_.lasted((half_sent || !dialled_) && pause_ == nullptr, client_.bytes_read(),
                             now, limit)) {
    end(CloseReason::Stalled, LogLevel::Warning,
        stalled(half_sent ? "the client has left a frame half sent"
                          : "the client has sent no request"));
  }
  if (broker_sending_.lasted(broker_.framer().mid_frame() && !broker_paused_, broker_.bytes_read(),
                             now, limit)) {
    lose_broker(CloseReason::Stalled, stalled("the broker has left a frame half sent"));
  }
  if (const std::uint64_t moves = gateway_.brokers.moves();
      moves_seen_ && std::exchange(*moves_seen_, moves) != moves &&
      gateway_.brokers.find(*connection_.node_id) != broker_address_) {
    end(CloseReason::Broker, LogLevel::Info,
        formatted("broker {} has moved to another address", *connection_.node_id));
  }
}

void ProxySession::cut() {
  if (gone_) return;
  constexpr std::string_view reason =
      "the proxy is stopping, and proxy.limits.drain_timeout has passed";
  lose_broker(CloseReason::Drained, reason);
  leave();
}

void ProxySession::end_if_outdated() {
  if (!chain_ || filters_ == gateway_.filters.get().get()) return;
  after([this] {
    const std::size_t held = chain_->load().requests_inside;
    end(CloseReason::Drained, LogLevel::Warning,
        held == 0 ? "" : formatted("its filters were replaced while they held {} requests", held));
  });
}

void ProxySession::leave() {
  if (std::exchange(gone_, true)) return;
  if (!explained_) report_loss("the broker hung up");
  chain_.reset();
  worker_.release(connection_.id);
}

}  // namespace sluice::proxy
