#include "net/http/connection.h"

#include <algorithm>
#include <system_error>

#include "base/core/units.h"

namespace sluice::http {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t read_size = 16 * kib;
/// The steps that one connection takes before the others have their turn.
constexpr int steps_per_turn = 32;
/// In bytes a second, for a request's body and for a whole answer.
constexpr std::size_t min_pace = 4 * kib;
constexpr auto linger_time = 5s;

double seconds(std::chrono::milliseconds time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

HttpConnection::HttpConnection(HttpServerState& server, net::Accepted accepted,
                               const std::shared_ptr<const ServerCertificate>& tls,
                               std::function<void(HttpConnection&)> wake)
    : server_(server),
      stream_(std::move(accepted), tls),
      watch_(server.loop, stream_.transport().socket().get(),
             [this, call = std::move(wake)] { call(*this); }) {
  enter(Stage::Idle, server_.options.request_timeout);
  watch_.until(net::Readiness::Read, deadline_);
}

HttpConnection::~HttpConnection() {
  if (handler_.joinable()) handler_.join();
  drop_body();
}

void HttpConnection::advance() {
  try {
    for (int steps = 0; stage_ != Stage::Handling && stage_ != Stage::Closed; ++steps) {
      if (steps == steps_per_turn) return watch_.until(Clock::now());
      // The step comes first, so that a client is not blamed for the time that the loop was busy.
      const Stage before = stage_;
      const bool moved = step();
      if (stage_ == before && Clock::now() >= deadline_ &&
          (!moved || steps + 1 == steps_per_turn)) {
        time_out();
      } else if (!moved) {
        return watch_.until(stream_.transport().need(), deadline_);
      }
    }
  } catch (...) {
    stage_ = Stage::Closed;
  }
}

bool HttpConnection::step() {
  if (stage_ == Stage::Body) return read_body();
  if (stage_ == Stage::Answering) return write_answer();
  if (stage_ == Stage::Lingering) return go_on(stream_.discard());
  return read_head();
}

bool HttpConnection::go_on(Moved moved) {
  if (!moved) stage_ = Stage::Closed;
  return moved != 0U;
}

void HttpConnection::enter(Stage stage, Clock::duration time) {
  stage_ = stage;
  deadline_ = Clock::now() + time;
}

void HttpConnection::credit(std::size_t bytes, Clock::duration most) {
  // Time cannot be saved up, or a fast start would pay for a long stall.
  const std::chrono::microseconds earned(bytes * 1'000'000 / min_pace);
  deadline_ = std::min(deadline_ + earned, Clock::now() + most);
}

void HttpConnection::time_out() {
  const double allowed = seconds(server_.options.request_timeout);
  if (stage_ == Stage::Head) {
    refuse({408, formatted("the request's headers did not arrive within {} s", allowed)});
  } else if (stage_ == Stage::Body) {
    refuse({408, formatted("the request's body fell {} s behind a pace of {} KiB/s", allowed,
                           min_pace / kib)});
  } else {
    if (stage_ == Stage::Answering) stream_.transport().reset_on_close(true);
    stage_ = Stage::Closed;
  }
}

bool HttpConnection::read_head() {
  const auto parsed = stream_.parse();
  if (stage_ == Stage::Idle && stream_.message().started) {
    since_ = Clock::now();
    enter(Stage::Head, server_.options.request_timeout);
  }
  if (!parsed) {
    refuse(parsed.error());
  } else if (stream_.message().has_head) {
    admit();
  } else {
    return go_on(stream_.fill(read_size));
  }
  return true;
}

void HttpConnection::admit() {
  const auto verdict = server_.service.admit(stream_.message().request);
  if (const auto* const response = std::get_if<HttpServerResponse>(&verdict))
    return answer(*response);
  const auto& intake = std::get<BodyIntake>(verdict);
  if (intake.upload) return start_handler();
  max_body_ = intake.max_body;
  if (stream_.message().length > max_body_) return refuse_size();
  stream_.invite_body();
  enter(Stage::Body, server_.options.request_timeout);
}

bool HttpConnection::read_body() {
  if (stream_.has_output()) return go_on(stream_.flush());
  while (!stream_.message().whole) {
    const auto piece = stream_.parse();
    if (!piece) {
      refuse(piece.error());
      return true;
    }
    if (piece->size() > max_body_ - body_.size()) {
      refuse_size();
      return true;
    }
    if (piece->empty() && !stream_.message().whole) return go_on(stream_.fill(read_size));
    body_ += *piece;
    server_.buffered += piece->size();
    credit(piece->size(), server_.options.request_timeout);
  }
  start_handler();
  return true;
}

void HttpConnection::start_handler() {
  if (server_.handlers >= server_.options.max_handlers) {
    return refuse({503, formatted("the server is at its limit of {} requests at once",
                                  server_.options.max_handlers)});
  }
  try {
    handler_ = std::jthread([this] { run_handler(); });
  } catch (const std::system_error&) {
    return refuse({503, "the server cannot start another thread"});
  }
  ++server_.handlers;
  stage_ = Stage::Handling;
}

void HttpConnection::run_handler() {
  Handover exchange(stream_, body_, server_.signals);
  try {
    server_.service.handle(exchange);
  } catch (...) {
    stream_.close_after();
  }
  const bool clean = exchange.conclude();
  if (!clean) stream_.transport().reset_on_close(true);
  server_.loop.post([this, clean] {
    handler_.join();
    --server_.handlers;
    drop_body();
    since_ = Clock::now();
    enter(clean ? Stage::Answering : Stage::Closed, server_.options.answer_timeout);
    watch_.until(since_);
  });
}

void HttpConnection::answer(const HttpServerResponse& response) {
  drop_body();
  if (server_.signals.draining) stream_.close_after();
  stream_.answer(response);
  enter(Stage::Answering, server_.options.answer_timeout);
}

void HttpConnection::refuse(const Refusal& refusal) {
  stream_.close_after();
  answer(server_.service.refuse(stream_.message().request, refusal.status, refusal.reason));
}

void HttpConnection::refuse_size() {
  refuse({413, max_body_ == 0 ? "this request takes no body"
                              : formatted("the request's body is over the limit of {} bytes",
                                          format_count(max_body_))});
}

void HttpConnection::turn_away(std::string reason) {
  if (stage_ != Stage::Head && stage_ != Stage::Body) return;
  try {
    refuse({503, std::move(reason)});
    stream_.flush();
  } catch (...) {
    drop_body();
    stage_ = Stage::Closed;
  }
  watch_.until(Clock::now());
}

bool HttpConnection::write_answer() {
  if (stream_.has_output()) {
    const Moved moved = stream_.flush();
    credit(moved.value_or(0), server_.options.answer_timeout);
    return go_on(moved);
  }
  if (stream_.closes() || server_.signals.draining) {
    stream_.transport().reset_on_close(false);
    stream_.transport().end_output();
    enter(Stage::Lingering, linger_time);
  } else {
    stream_.next_request();
    since_ = Clock::now();
    enter(Stage::Idle, server_.options.idle_timeout);
  }
  return true;
}

void HttpConnection::drop_body() {
  server_.buffered -= body_.size();
  std::string().swap(body_);
}

}  // namespace sluice::http
