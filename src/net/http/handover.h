#pragma once

#include <atomic>
#include <span>

#include "net/core/loop.h"
#include "net/http/exchange.h"
#include "net/http/stream.h"

namespace sluice::http {

/// What the server tells every handler's thread.
struct HandlerSignals {
  /// No connection is kept for another request.
  std::atomic<bool> draining = false;
  /// Every client counts as having left.
  std::atomic<bool> cut = false;
};

/// A connection in the hands of a handler. That thread reads and writes the socket itself, so bytes
/// are not copied, cross no thread, and are never in use once a call has returned. What is still
/// queued when the handler returns is the event loop's to send.
class Handover final : public Exchange {
 public:
  /// The arguments have to outlive it.
  Handover(HttpStream& stream, Bytes body, const HandlerSignals& signals)
      : stream_(stream), body_(body), signals_(signals) {}

  [[nodiscard]] const HttpServerRequest& request() const override {
    return stream_.message().request;
  }
  [[nodiscard]] Bytes body() const override { return body_; }
  Result<Bytes> receive(const GiveUp& give_up) override;
  void respond(HttpServerResponse response) override;
  void begin(int status, Pairs headers) override;
  Result<> send(Bytes bytes, const GiveUp& give_up) override;
  void finish() override;
  [[nodiscard]] bool client_left() const override;

  /// Call it once the handler has returned. False means that the connection has to be reset.
  [[nodiscard]] bool conclude();

 private:
  enum class Stage { Unanswered, Streaming, Answered, Broken };

  /// Waits for the socket if `moved` is zero.
  Result<> go_on(Moved moved, const GiveUp& give_up);
  Result<> flush(const GiveUp& give_up);
  Result<> write(std::span<Bytes> parts, const GiveUp& give_up);

  HttpStream& stream_;
  Bytes body_;
  const HandlerSignals& signals_;
  Stage stage_ = Stage::Unanswered;
  Framing framing_ = Framing::None;
  /// Why the upload cannot be read any further.
  std::optional<Error> malformed_;
  Clock::time_point next_question_;
};

}  // namespace sluice::http
