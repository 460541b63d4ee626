#include "server/api/events.h"

#include "server/api/state.h"

namespace sluice::server {
namespace {

constexpr double progress_interval = 0.2;
constexpr double heartbeat_interval = 1;
constexpr std::chrono::minutes longest_last_wait(10);

std::vector<json::Object> list(const scan::OffsetCounts& counts) {
  std::vector<json::Object> items;
  for (const auto& [place, offsets] : counts) {
    items.emplace_back()
        .add("topic", place.topic)
        .add("partition", place.partition)
        .add("offsets", offsets);
  }
  return items;
}

/// The API's `RecordPlace`.
json::Object place_json(const scan::RecordPlace& place) {
  json::Object object;
  object.add("topic", place.partition.topic).add("partition", place.partition.partition);
  return object.add("offset", place.offset);
}

std::vector<json::Object> list(const std::vector<scan::Passed>& passed) {
  std::vector<json::Object> items;
  for (const auto& [first, last] : passed) {
    items.push_back(place_json(first));
    if (last > first.offset) items.back().add("lastOffset", last);
  }
  return items;
}

std::vector<json::Object> list(const std::vector<scan::Unsearched>& unsearched) {
  std::vector<json::Object> items;
  for (const scan::Unsearched& each : unsearched) {
    items.emplace_back()
        .add("topic", each.topic)
        .add("part", each.part())
        .add("count", each.count)
        .add("format", name_of(each.format))
        .add("warning", each.warning());
  }
  return items;
}

/// The API's `Counts`, from a summary or from progress.
void add_counts(json::Object& event, const auto& read) {
  const scan::ReadCounts& tally = read.tally;
  event.add("scanned", tally.scanned).add("matched", tally.matched);
  event.add("bytes", read.masked ? std::nullopt : std::optional(tally.bytes));
  event.add("seconds", json::Raw{formatted("{:.3f}", read.seconds)});
  event.add("fallbacks", tally.fallbacks).add("partial", tally.partial).add("framed", tally.framed);
  if (tally.fallbacks > 0) event.add("fallbackNote", read.fallback_note);
  if (tally.partial > 0) event.add("partialNote", read.partial_note);
  event.add("lost", list(read.lost)).add("heldBack", list(read.held_back));
  event.add("passed", list(read.passed)).add("unsearched", list(read.unsearched));
}

}  // namespace

json::Object ReadEnding::json() const {
  json::Object event;
  event.add("type", "end")
      .add("stop", name_of(summary.stop))
      .add("complete", thorough && summary.passed.empty() && summary.stop == scan::Stop::End);
  add_counts(event, summary);
  event.add("cursor", summary.cursor.transform(scan::encode_cursor)).add("fetcher", fetcher);
  event.add_if("failedAt", summary.failed_at.transform(place_json));
  return event.add_if("error", problem.transform(&Problem::json));
}

http::GiveUp last_patience(const ApiCall& call) {
  using Clock = std::chrono::steady_clock;
  return [&shared = call.shared(), began = Clock::now()] {
    return Clock::now() - began > (shared.stopping ? std::chrono::seconds(1) : longest_last_wait);
  };
}

Result<> EventOutput::prepare(const scan::ReadRequest& request) {
  const auto seconds = [](auto time) { return std::chrono::duration<double>(time).count(); };
  bounds_.add("maxScan", request.max_scan).add("maxSeconds", request.max_time.transform(seconds));
  if (const auto* start = std::get_if<scan::StartTime>(&request.start))
    bounds_.add("from", start->time);
  bounds_.add_if("to", request.to_time);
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
  const bool moved =
      progress.tally.scanned != reported_.tally.scanned || progress.lost != reported_.lost;
  if (progress.seconds - reported_.seconds < (moved ? progress_interval : heartbeat_interval))
    return {};
  const bool cursor_is_new = progress.cursor && progress.cursor != sent_cursor_;
  reported_ = progress;
  json::Object event;
  add_counts(event.add("type", "progress"), progress);
  if (cursor_is_new) {
    sent_cursor_ = progress.cursor;
    event.add("cursor", scan::encode_cursor(*progress.cursor));
  }
  return send(event.add("share", progress.share), give_up);
}

Result<> EventOutput::end(const ReadEnding& ending) {
  SLUICE_TRY(send(ending.json(), last_patience(call_)));
  call_.exchange().finish();
  return {};
}

}  // namespace sluice::server
