#include "server/api/events.h"

#include "engine/query/options.h"
#include "engine/scan/findings_json.h"
#include "server/api/state.h"

namespace sluice::server {
namespace {

constexpr double progress_interval = 0.2;
constexpr double heartbeat_interval = 1;
constexpr std::chrono::minutes longest_last_wait(10);

}  // namespace

json::Object ReadEnding::json() const {
  json::Object event;
  event.add("type", "end").add("stop", name_of(summary.stop)).add("complete", complete());
  add_counts(event, summary);
  event.add("cursor", summary.cursor.transform(query::encode_cursor))
      .add("fetcher", summary.fetcher);
  if (summary.failed_at) event.add("failedAt", query::to_json(*summary.failed_at));
  return event.add_if("error", problem.transform(&Problem::json));
}

http::GiveUp last_patience(const ApiCall& call) {
  return [&shared = call.shared(), began = Clock::now()] {
    return Clock::now() - began > (shared.stopping ? std::chrono::seconds(1) : longest_last_wait);
  };
}

Result<> EventOutput::prepare(const scan::ReadRequest& request) {
  const auto seconds = [](auto time) { return std::chrono::duration<double>(time).count(); };
  const query::Search& search = request.search;
  bounds_.add("maxScan", search.max_scan.most);
  bounds_.add("maxSeconds", search.max_time.most.transform(seconds));
  bounds_.add_if("from", search.from).add_if("to", search.to);
  return {};
}

Result<> EventOutput::begin(const std::vector<OpenedTopic>& topics, const http::GiveUp& give_up) {
  std::vector<json::Object> items;
  for (const auto& [topic, decoding] : topics) {
    std::vector<std::string_view> masks;
    if (decoding.masking) {
      for (const auto& mask : decoding.masking->masks) masks.emplace_back(mask->name);
    }
    items.emplace_back().add("name", topic).add("masks", masks);
  }
  call_.begin_stream(content_type_);
  return send(json::Object().add("type", "start").add("topics", items).merge(bounds_), give_up);
}

Result<> EventOutput::write(std::string_view rendered, const http::GiveUp& give_up) {
  if (severed_) return fail(Fault::Cancelled, "the answer was cut");
  auto sent = call_.exchange().send(rendered, give_up);
  severed_ = !sent;
  return sent;
}

Result<> EventOutput::send(const json::Object& event, const http::GiveUp& give_up) {
  return EventOutput::write(event.text() + '\n', give_up);
}

Result<> EventOutput::tick(const scan::Progress& progress, const http::GiveUp& give_up) {
  const bool moved = progress.tally.scanned != reported_.tally.scanned ||
                     progress.tally.skipped != reported_.tally.skipped ||
                     progress.lost != reported_.lost;
  if (progress.seconds - reported_.seconds < (moved ? progress_interval : heartbeat_interval))
    return {};
  const bool cursor_is_new = progress.cursor && progress.cursor != sent_cursor_;
  reported_ = progress;
  json::Object event;
  add_counts(event.add("type", "progress"), progress);
  if (cursor_is_new) {
    sent_cursor_ = progress.cursor;
    event.add("cursor", query::encode_cursor(*progress.cursor));
  }
  return send(event.add("share", progress.share), give_up);
}

Result<> EventOutput::end(const ReadEnding& ending, const json::Object& more) {
  SLUICE_TRY(send(ending.json().merge(more), last_patience(call_)));
  call_.exchange().finish();
  return {};
}

}  // namespace sluice::server
