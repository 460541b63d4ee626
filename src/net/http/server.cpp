#include "net/http/server.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include "net/core/listener.h"
#include "net/core/loop.h"
#include "net/http/connection.h"

namespace sluice::http {
namespace {

using Stage = HttpConnection::Stage;

/// How long accepting rests when descriptors have run out.
constexpr std::chrono::milliseconds starved_pause{50};

/// Accepts connections and shares the limits out among them. Its private functions run on the loop.
class RunningServer final : public HttpServer {
 public:
  RunningServer(const Options& options, Service& service, net::ListeningSocket listener,
                std::unique_ptr<net::Loop> loop)
      : loop_(std::move(loop)),
        state_{options, service, *loop_},
        // The other half is for brokers, files and script workers.
        max_connections_(std::min(options.max_connections,
                                  net::allow_descriptors(4 * options.max_connections) / 2)),
        tls_(options.tls),
        listener_(std::move(listener)),
        accepting_(std::in_place, *loop_, listener_.socket.get(), [this] { accept(); }) {
    loop_->post([this] { accept(); });
  }

  ~RunningServer() override {
    loop_->stop();
    state_.signals.cut = true;
    stop_listening();
    std::erase_if(connections_,
                  [](const auto& entry) { return entry.first->stage() != Stage::Handling; });
  }

  [[nodiscard]] net::Address address() const override { return listener_.address; }

  void replace(std::shared_ptr<const ServerCertificate> tls) override {
    const std::scoped_lock lock(mutex_);
    if (tls_ && tls) tls_ = std::move(tls);
  }

  void drain(std::chrono::milliseconds time) override {
    state_.signals.draining = true;
    loop_->post([this] {
      stop_listening();
      std::erase_if(connections_,
                    [](const auto& entry) { return entry.first->stage() == Stage::Idle; });
      for (const auto& [connection, owner] : connections_) {
        if (connection->stage() == Stage::Head) connection->turn_away("the server is stopping");
      }
      note_drained();
    });
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, time, [this] { return drained_; });
  }

 private:
  void stop_listening() {
    accepting_.reset();
    listener_.socket = net::Descriptor();
  }

  /// One at a time, so that a flood of new connections takes turns with the others.
  void accept() {
    auto accepted = net::accept_from(listener_);
    if (!accepted && accepted.error() == net::NotAccepted::Starved) return rest();
    resting_ = false;
    accepting_->until(net::Readiness::Read, Clock::time_point::max());
    if (!accepted) return;
    if (connections_.size() >= max_connections_) make_way();
    try {
      auto made =
          std::make_unique<HttpConnection>(state_, *std::move(accepted), certificate(),
                                           [this](HttpConnection& woken) { advance(woken); });
      HttpConnection* const key = made.get();
      connections_.emplace(key, std::move(made));
    } catch (const std::exception&) {
      rest();
    }
  }

  void rest() {
    // The kernel reports the shortage even when nobody is waiting, so every other try waits for
    // one.
    resting_ = !resting_;
    if (!resting_) return accepting_->until(net::Readiness::Read, Clock::time_point::max());
    make_way();
    accepting_->until(Clock::now() + starved_pause);
  }

  std::shared_ptr<const ServerCertificate> certificate() {
    const std::scoped_lock lock(mutex_);
    return tls_;
  }

  void advance(HttpConnection& connection) {
    connection.advance();
    if (connection.stage() == Stage::Closed) connections_.erase(&connection);
    fit_bodies();
    if (!accepting_) note_drained();
  }

  /// Closes the connection that has waited longest for its client.
  void make_way() {
    HttpConnection* oldest = nullptr;
    for (const auto& [connection, owner] : connections_) {
      if (connection->stage() == Stage::Handling) continue;
      if (oldest == nullptr || connection->since() < oldest->since()) oldest = connection;
    }
    if (oldest == nullptr) return;
    oldest->turn_away("the server has too many connections, and this request was the slowest");
    connections_.erase(oldest);
  }

  void fit_bodies() {
    while (state_.buffered > state_.options.max_buffered) {
      HttpConnection* largest = nullptr;
      for (const auto& [connection, owner] : connections_) {
        if (connection->stage() != Stage::Body) continue;
        if (connection->buffered() > (largest ? largest->buffered() : 0)) largest = connection;
      }
      if (largest == nullptr) return;
      largest->turn_away("the server is receiving too many large bodies at once");
    }
  }

  void note_drained() {
    const auto is_done = [](const auto& entry) { return entry.first->stage() == Stage::Lingering; };
    if (!std::ranges::all_of(connections_, is_done)) return;
    const std::scoped_lock lock(mutex_);
    drained_ = true;
    changed_.notify_all();
  }

  std::unique_ptr<net::Loop> loop_;
  HttpServerState state_;
  std::size_t max_connections_;

  /// Guards the three members below it.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const ServerCertificate> tls_;
  bool drained_ = false;

  net::ListeningSocket listener_;
  /// None once the server has stopped listening.
  std::optional<net::Watch> accepting_;
  bool resting_ = false;
  std::unordered_map<HttpConnection*, std::unique_ptr<HttpConnection>> connections_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const Options& options, Service& service) {
  net::ListeningSocket listener = SLUICE_TRY(net::listen_on(options.listen));
  auto loop = SLUICE_TRY(net::Loop::start());
  try {
    return std::make_unique<RunningServer>(options, service, std::move(listener), std::move(loop));
  } catch (const std::runtime_error& failure) {
    return fail(Fault::Io, "cannot start the server: {}", failure.what());
  }
}

}  // namespace sluice::http
