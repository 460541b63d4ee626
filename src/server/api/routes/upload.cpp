#include <algorithm>
#include <utility>

#include "base/core/strings.h"
#include "engine/produce/spool_feed.h"
#include "server/api/events.h"
#include "server/api/route.h"
#include "server/api/state.h"
#include "server/api/writing.h"

namespace sluice::server {
namespace {

constexpr std::int64_t most_upload_repeats = 1'000'000'000;
constexpr std::chrono::seconds upload_heartbeat{1};

Uploads::Owner owner_of(const ApiCall& call) {
  return {call.caller().name, call.parameter("cluster"), call.parameter("topic")};
}

/// A request's body, as it comes. One that is cut short fails, and so never ends in half a line.
class BodyFeed final : public produce::Feed {
 public:
  explicit BodyFeed(ApiCall& call) : call_(call) {}

  /// The first line, or all of a body that has no LF. What follows it is the feed.
  Result<std::string> take_line(const produce::Tick& tick) {
    std::string line;
    for (;;) {
      const Bytes piece = SLUICE_TRY(next(tick));
      const std::size_t end = piece.find('\n');
      line += piece.substr(0, end);
      if (line.size() > longest_line()) {
        return call_.refuse({.status = 413,
                             .code = "too-large",
                             .detail = formatted("the line of options is longer than {} MiB",
                                                 longest_line() / mib)});
      }
      if (end != Bytes::npos) held_ = piece.substr(end + 1);
      if (end != Bytes::npos || piece.empty()) return line;
    }
  }

  Result<Bytes> next(const produce::Tick& tick) override {
    for (;;) {
      SLUICE_TRY(tick());
      if (!held_.empty()) return given_ = std::exchange(held_, {});
      // A tick may send, so it is not called from inside the wait.
      bool idle = false;
      auto piece = call_.exchange().receive([&] { return idle = true; });
      if (idle) continue;
      received_ += piece.value_or("").size();
      return piece;
    }
  }

  [[nodiscard]] bool rewinds() const override { return false; }
  void rewind() override { std::unreachable(); }
  [[nodiscard]] std::size_t longest_line() const override {
    return std::max(call_.setup().settings.limits.max_record_body, mib);
  }

  [[nodiscard]] std::uint64_t received() const { return received_; }

 private:
  ApiCall& call_;
  /// The bytes that arrived together with the first line, before and after `next` returns them.
  std::string held_;
  std::string given_;
  std::uint64_t received_ = 0;
};

/// Serves one upload: reads its options, writes its records, and sends events meanwhile.
class Upload {
 public:
  Upload(ApiCall& call, GuardedWrite& write)
      : call_(call), write_(write), body_(call), ticket_(call.shared().uploads, owner_of(call)) {}

  /// Returns the last event, which it has not sent.
  Result<json::Object> run() {
    const produce::WriteOptions options = SLUICE_TRY(take_options());
    produce::WriteRequest request = SLUICE_TRY(write_.request(options, produce::Wording::Flags));
    SLUICE_TRY(write_.open(options.sending));
    SLUICE_TRY(call_.record_start());

    call_.begin_stream("application/vnd.sluice.output");
    send(event("start").add("id", ticket_.id()));
    write_.depend_on([this] { return pulse(); });
    produce::WriteOutcome outcome = deliver(options, std::move(request));
    if (const auto recorded = call_.record_end(outcome.error); !recorded && !outcome.error)
      outcome.error = recorded.error();

    SLUICE_TRY(answer_);
    return event("end").merge(deliveries_json(call_, outcome));
  }

 private:
  static json::Object event(std::string_view type) { return json::Object().add("type", type); }

  Result<produce::WriteOptions> take_options() {
    const auto deadline = Clock::now() + call_.setup().settings.limits.request_timeout;
    const produce::Tick in_time = [&]() -> Result<> {
      if (Clock::now() < deadline) return write_.goes_on();
      return call_.refuse(
          {.status = 408, .code = "timeout", .detail = "the options did not arrive in time"});
    };
    json::Members members = SLUICE_TRY(call_.parse(SLUICE_TRY(body_.take_line(in_time))));
    produce::WriteOptions options =
        produce::WriteOptions::take_upload(members, most_upload_repeats);
    check_broker_timeout(members, options.sending.patience);
    SLUICE_TRY(call_.check(members));
    options.sending.topic = call_.parameter("topic");
    while (options.typed()) {
      const Bytes more = SLUICE_TRY(body_.next(in_time));
      if (more.empty()) break;
      if (!trim(more).empty())
        return call_.refuse({Fault::Invalid, "give either a value or input after the options"},
                            "value");
    }
    return options;
  }

  produce::WriteOutcome deliver(const produce::WriteOptions& options,
                                produce::WriteRequest request) {
    std::optional<produce::SpoolFeed> copy;
    if (options.whole) {
      if (auto received = receive_whole(); !received) return {.error = std::move(received).error()};
      const spill::Spool& spool = write_.spool();
      copy.emplace(spool, std::vector<produce::SpoolFeed::Stretch>{{0, spool.size()}},
                   body_.longest_line());
    }
    if (auto* const streamed = std::get_if<produce::StreamedRecords>(&request.records))
      streamed->feed = copy ? static_cast<produce::Feed*>(&*copy) : &body_;

    produce::WriteObserver observer{.warn = [this](std::string_view warning) {
      send(event("warning").add("message", warning));
    }};
    if (options.dry_run) {
      observer.preview = [this](std::string_view lines) {
        send(event("output").add("bytes", lines.size()), lines);
        return answer_;
      };
    }
    return write_.run(request, std::move(observer));
  }

  /// Nothing is checked until all has come, so a client need not listen while it sends.
  Result<> receive_whole() {
    const produce::Tick tick = [this] { return write_.goes_on(); };
    for (;;) {
      const Bytes piece = SLUICE_TRY(body_.next(tick));
      if (piece.empty()) return {};
      SLUICE_TRY(write_.put_by(piece));
    }
  }

  Result<> pulse() {
    if (ticket_.cancelled()) return fail(Fault::Cancelled, "cancelled");
    if (Clock::now() >= next_heartbeat_) send(event("progress").add("received", body_.received()));
    return answer_;
  }

  /// A failure stops the write at its next pulse.
  void send(const json::Object& what, Bytes raw = {}) {
    if (!answer_) return;
    // This keeps `pulse`, which runs during the wait, from sending a heartbeat.
    next_heartbeat_ = Clock::time_point::max();
    answer_ = call_.exchange().send((what.text() + '\n').append(raw),
                                    [this] { return !write_.goes_on(); });
    next_heartbeat_ = Clock::now() + upload_heartbeat;
  }

  ApiCall& call_;
  GuardedWrite& write_;
  BodyFeed body_;
  Uploads::Ticket ticket_;
  Clock::time_point next_heartbeat_;
  /// The result of sending the last event. After a failure, no more can be sent.
  Result<> answer_;
};

/// Sends the records of a file or a stream, and answers with events.
Result<> upload(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  auto write = SLUICE_TRY(GuardedWrite::admit(call, cluster, call.parameter("topic")));
  SLUICE_TRY(write->take_slot());
  const json::Object end = SLUICE_TRY(Upload(call, *write).run());
  // A client that hears of the end may at once need the slot and the disk again.
  write.reset();
  SLUICE_TRY(call.exchange().send(end.text() + '\n', last_patience(call)));
  call.exchange().finish();
  return {};
}

/// Stops one of the caller's uploads, which then says what it sent.
Result<> cancel_upload(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  SLUICE_TRY(call.require(access::Permission::Write, cluster, call.parameter("topic")));
  if (!call.shared().uploads.cancel(owner_of(call), call.parameter("upload")))
    return fail(Fault::NotFound, "you have no such upload under way");
  SLUICE_TRY(call.record_end());
  return call.reply({});
}

}  // namespace

std::vector<Route> upload_routes() {
  return {{"POST", "/clusters/{cluster}/topics/{topic}/uploads", "upload", upload, Body::Upload},
          {"POST", "/clusters/{cluster}/topics/{topic}/uploads/{upload}/cancel", "upload.cancel",
           cancel_upload}};
}

}  // namespace sluice::server
