#include "net/http/connection.h"

#include <algorithm>
#include <system_error>

#include "base/core/units.h"

namespace sluice::http {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t read_size = 16 * kib;
/// Then other connections have their turn.
constexpr int steps_per_turn = 32;
/// In bytes a second, for a request's body and for a whole answer.
constexpr std::size_t min_pace = 4 * kib;
constexpr auto linger_time = 5s;

double seconds(std::chrono::milliseconds time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

HttpConnection::HttpConnection(HttpServerState& commons, net::Accepted accepted,
                               const std::shared_ptr<const ServerCertificate>& tls,
                               std::function<void(HttpConnection&)> wake)
    : commons_(commons),
      wire_(std::move(accepted), tls),
      watch_(commons.loop, wire_.channel().socket(),
             [this, call = std::move(wake)] { call(*this); }) {
  enter(Stage::Idle, commons_.options.request_timeout);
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
        return watch_.until(wire_.channel().need(), deadline_);
      }
    }
  } catch (...) {
    stage_ = Stage::Closed;
  }
}

bool HttpConnection::step() {
  if (stage_ == Stage::Body) return read_body();
  if (stage_ == Stage::Answering) return write_answer();
  if (stage_ == Stage::Lingering) return go_on(wire_.discard());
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
  const double allowed = seconds(commons_.options.request_timeout);
  if (stage_ == Stage::Head) {
    refuse({408, formatted("the request's headers did not arrive within {} s", allowed)});
  } else if (stage_ == Stage::Body) {
    refuse({408, formatted("the request's body fell {} s behind a pace of {} KiB/s", allowed,
                           min_pace / kib)});
  } else {
    if (stage_ == Stage::Answering) wire_.channel().reset_on_close(true);
    stage_ = Stage::Closed;
  }
}

bool HttpConnection::read_head() {
  const auto parsed = wire_.parse();
  if (stage_ == Stage::Idle && wire_.message().started) {
    since_ = Clock::now();
    enter(Stage::Head, commons_.options.request_timeout);
  }
  if (!parsed) {
    refuse(parsed.error());
  } else if (wire_.message().has_head) {
    admit();
  } else {
    return go_on(wire_.fill(read_size));
  }
  return true;
}

void HttpConnection::admit() {
  const auto verdict = commons_.service.admit(wire_.message().request);
  if (const auto* const response = std::get_if<HttpServerResponse>(&verdict))
    return answer(*response);
  const auto& intake = std::get<BodyIntake>(verdict);
  if (intake.upload) return start_handler();
  max_body_ = intake.max_body;
  if (wire_.message().length > max_body_) return refuse_size();
  wire_.invite_body();
  enter(Stage::Body, commons_.options.request_timeout);
}

bool HttpConnection::read_body() {
  if (wire_.has_output()) return go_on(wire_.flush());
  while (!wire_.message().whole) {
    const auto piece = wire_.parse();
    if (!piece) {
      refuse(piece.error());
      return true;
    }
    if (piece->size() > max_body_ - body_.size()) {
      refuse_size();
      return true;
    }
    if (piece->empty() && !wire_.message().whole) return go_on(wire_.fill(read_size));
    body_ += *piece;
    commons_.buffered += piece->size();
    credit(piece->size(), commons_.options.request_timeout);
  }
  start_handler();
  return true;
}

void HttpConnection::start_handler() {
  if (commons_.handlers >= commons_.options.max_handlers) {
    return refuse({503, formatted("the server is at its limit of {} requests at once",
                                  commons_.options.max_handlers)});
  }
  try {
    handler_ = std::jthread([this] { run_handler(); });
  } catch (const std::system_error&) {
    return refuse({503, "the server cannot start another thread"});
  }
  ++commons_.handlers;
  stage_ = Stage::Handling;
}

void HttpConnection::run_handler() {
  Handover exchange(wire_, body_, commons_.orders);
  try {
    commons_.service.handle(exchange);
  } catch (...) {
    wire_.close_after();
  }
  const bool in_order = exchange.conclude();
  if (!in_order) wire_.channel().reset_on_close(true);
  commons_.loop.post([this, in_order] {
    handler_.join();
    --commons_.handlers;
    drop_body();
    since_ = Clock::now();
    enter(in_order ? Stage::Answering : Stage::Closed, commons_.options.answer_timeout);
    watch_.until(since_);
  });
}

void HttpConnection::answer(const HttpServerResponse& response) {
  drop_body();
  if (commons_.orders.draining) wire_.close_after();
  wire_.answer(response);
  enter(Stage::Answering, commons_.options.answer_timeout);
}

void HttpConnection::refuse(const Refusal& refusal) {
  wire_.close_after();
  answer(commons_.service.refuse(wire_.message().request, refusal.status, refusal.reason));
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
    wire_.flush();
  } catch (...) {
    drop_body();
    stage_ = Stage::Closed;
  }
  watch_.until(Clock::now());
}

bool HttpConnection::write_answer() {
  if (wire_.has_output()) {
    const Moved moved = wire_.flush();
    credit(moved.value_or(0), commons_.options.answer_timeout);
    return go_on(moved);
  }
  if (wire_.closes() || commons_.orders.draining) {
    wire_.channel().reset_on_close(false);
    wire_.channel().end_output();
    enter(Stage::Lingering, linger_time);
  } else {
    wire_.next_request();
    since_ = Clock::now();
    enter(Stage::Idle, commons_.options.idle_timeout);
  }
  return true;
}

void HttpConnection::drop_body() {
  commons_.buffered -= body_.size();
  std::string().swap(body_);
}

}  // namespace sluice::http
