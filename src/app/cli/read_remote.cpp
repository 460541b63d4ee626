#include "app/cli/read_remote.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "app/cli/signals.h"
#include "base/json/build.h"
#include "base/text/utf8.h"

namespace sluice::cli {
namespace {

using Clock = std::chrono::steady_clock;
using json::Members;
using scan::Stop;

/// How long a read that was interrupted goes on, to reach a place that has a cursor. An idle
/// server reports once a second.
constexpr std::chrono::milliseconds cursor_patience(1500);

/// JSON would repair such text, and the search would be for something else.
Result<> require_utf8(const ReadFlags& flags, const filter::FilterSpec& filter) {
  std::vector<std::pair<std::string_view, std::string>> texts{
      {"the filter", filter.box ? filter.box->text : ""},
      {"--key", flags.key.value_or("")},
      {"--from-group", flags.from_group.value_or("")},
      {"-f", flags.format.value_or("")}};
  for (const std::string& condition : filter.conditions) texts.emplace_back("--where", condition);
  for (const auto& [name, given] : texts) {
    if (!text::is_utf8(given))
      return fail(Fault::Invalid, "{} is not UTF-8, and a server takes nothing else", name);
  }
  return {};
}

std::string_view name_of(filter::FilterMode mode) {
  switch (mode) {
    case filter::FilterMode::Contains:
      return "contains";
    case filter::FilterMode::Regex:
      return "regex";
    case filter::FilterMode::JsonPath:
      return "jsonpath";
    case filter::FilterMode::Script:
      return "script";
  }
  std::unreachable();
}

std::string spelled(std::chrono::milliseconds duration) {
  return formatted("{}ms", duration.count());
}

/// The API's numbers are signed, and no read can tell the largest from a larger one.
std::uint64_t fitted(std::uint64_t count) {
  return std::min<std::uint64_t>(count, std::numeric_limits<std::int64_t>::max());
}

json::Object range_of(const ReadFlags& flags, const scan::ReadRequest& request) {
  json::Object range;
  range.add("topics", request.topics).add("partitions", request.partitions);
  if (const auto* start = std::get_if<scan::StartOffset>(&request.start))
    range.add("offset", start->offset);
  if (const auto* start = std::get_if<scan::StartTime>(&request.start))
    range.add("from", start->time);
  if (flags.isolation) {
    const bool committed = request.isolation == client::Isolation::Committed;
    range.add("isolation", committed ? "committed" : "uncommitted");
  }
  std::vector<json::Object> pass;
  for (const auto& [place, offset] : request.pass) {
    pass.emplace_back()
        .add("topic", place.topic)
        .add("partition", place.partition)
        .add("offset", offset);
  }
  if (!pass.empty()) range.add("pass", pass);
  return range.add_if("fromGroup", flags.from_group)
      .add_if("to", request.to_time)
      .add_if("toOffset", request.to_offset)
      .add_if("lateness", request.lateness.transform(spelled))
      .add_if("recent", request.recent.transform(fitted))
      .add("newest", request.newest)
      .add("follow", request.follow)
      .add_if("cursor", request.cursor.transform(scan::encode_cursor));
}

/// The API's `Search`.
json::Object search_of(const ReadFlags& flags, const RemoteSearch& search) {
  const auto& [request, filter] = search;
  json::Object body = range_of(flags, request);
  if (filter.box) {
    body.add("filter", json::Object()
                           .add("mode", name_of(filter.box->mode))
                           .add("text", filter.box->text)
                           .add("anywhere", filter.anywhere));
  }
  if (is_none(flags.max_scan)) body.add("maxScan", "none");
  if (is_none(flags.max_time)) body.add("maxTime", "none");
  if (flags.broker_timeout) body.add("brokerTimeout", spelled(request.patience));
  return body.add("conditions", filter.conditions)
      .add_if("key", request.key)
      .add("keyPartition", request.key_partition)
      .add_if("keySerde", flags.serdes.key.serde)
      .add_if("valueSerde", flags.serdes.value.serde)
      .add_if("avroNulls", flags.avro_nulls)
      .add_if("avroUnions", flags.avro_unions)
      .add_if("limit", request.limit.transform(fitted))
      .add_if("maxScan", request.max_scan.transform(fitted))
      .add_if("maxTime", request.max_time.transform(spelled))
      .add_if("maxRate", request.max_rate);
}

EventCall call_for(const ReadFlags& flags, json::Object body, const output::OutputChoice& choice) {
  const bool lossless = choice.name == "export";
  if (lossless && !flags.count)
    return {.path = "/exports", .body = body.add("form", "export").add("events", true).text()};
  if (choice.format) {
    body.add("format", *choice.format);
  } else if (!lossless) {
    body.add("form", choice.name);
  }
  body.add("terminal", choice.screen.terminal).add("colour", choice.screen.colour);
  return {.path = "/prints", .body = body.add("count", flags.count).text()};
}

std::optional<double> real(Members& members, std::string_view name) {
  const auto node = members.node(name);
  if (!node) return std::nullopt;
  const std::string_view digits = node->text();
  double value = 0;
  const auto parsed =
      std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), value);
  if (node->kind() == json::Kind::Number && parsed.ec == std::errc()) return value;
  members.refuse(name, "expected a number");
  return std::nullopt;
}

std::uint64_t count(Members& members, std::string_view name) {
  const auto given = members.integer(name);
  if (!given) members.refuse(name, "it is required");
  return static_cast<std::uint64_t>(given.value_or(0));
}

scan::OffsetCounts offset_counts(Members& members, std::string_view name) {
  scan::OffsetCounts counts;
  for (Members& item : members.objects(name)) {
    const auto partition = static_cast<client::PartitionId>(count(item, "partition"));
    counts[{item.required_text("topic"), partition}] =
        static_cast<client::Offset>(count(item, "offsets"));
  }
  return counts;
}

scan::RecordPlace record_place(Members& item) {
  const auto partition = static_cast<client::PartitionId>(count(item, "partition"));
  return {{item.required_text("topic"), partition},
          static_cast<client::Offset>(count(item, "offset"))};
}

/// Turns a read's events back into calls of its sink, and its summary.
class Listener {
 public:
  Listener(const ReadFlags& flags, const scan::ReadRequest& request, StreamSink& sink)
      : flags_(flags), request_(request), sink_(sink) {}

  Result<RemoteEnding> run(const Remote& remote, EventCall call) {
    call.on_event = [this](std::string_view type, Members& event) { return take(type, event); };
    call.on_output = [this](Bytes bytes) {
      summary_.cursor.reset();
      return sink_.write(bytes);
    };
    call.on_tick = [this] { return tick(); };
    if (const Result<> streamed = remote.stream(call); !streamed) {
      if (!began_) return fail(streamed.error());
      const bool cancelled = streamed.error().fault == Fault::Cancelled;
      summary_.stop = cancelled ? Stop::Cancelled : Stop::Error;
      summary_.error = cancelled ? std::nullopt : std::optional(streamed.error());
    }
    return RemoteEnding{std::move(summary_), std::move(fetcher_), facts_};
  }

 private:
  Result<> take(std::string_view type, Members& event) {
    if (type == "start") {
      take_start(event);
    } else if (type == "progress") {
      take_counts(event);
      share_ = real(event, "share");
    } else if (type == "end") {
      take_end(event);
      return {};
    }
    return tick();
  }

  void take_start(Members& event) {
    began_ = true;
    for (Members& topic : event.objects("topics"))
      summary_.masked = summary_.masked || !topic.texts("masks").empty();
    const auto most_scanned = event.integer("maxScan");
    const auto most_seconds = real(event, "maxSeconds");
    // Only a cap gives these a ceiling that was not asked for.
    const bool unbounded = flags_.follow || (flags_.output == "export" && !flags_.count);
    facts_.scan_capped = most_scanned && (flags_.max_scan || unbounded) &&
                         (!request_.max_scan || std::cmp_less(*most_scanned, *request_.max_scan));
    facts_.time_capped =
        most_seconds && (flags_.max_time || unbounded) &&
        (!request_.max_time || std::llround(*most_seconds * 1000) < request_.max_time->count());
  }

  void take_counts(Members& event) {
    const auto bytes = event.integer("bytes");
    summary_.masked = summary_.masked || !bytes;
    if (summary_.masked) sink_.hide_rate();
    summary_.tally = {.scanned = count(event, "scanned"),
                      .matched = count(event, "matched"),
                      .bytes = static_cast<std::uint64_t>(bytes.value_or(0))};
    summary_.tally.fallbacks = count(event, "fallbacks");
    summary_.tally.partial = count(event, "partial");
    summary_.tally.framed = count(event, "framed");
    summary_.fallback_note = event.text("fallbackNote").value_or("");
    summary_.partial_note = event.text("partialNote").value_or("");
    summary_.lost = offset_counts(event, "lost");
    summary_.held_back = offset_counts(event, "heldBack");
    summary_.passed.clear();
    for (Members& item : event.objects("passed")) {
      const scan::RecordPlace first = record_place(item);
      summary_.passed.push_back({first, item.integer("lastOffset").value_or(first.offset)});
    }
    summary_.unsearched.clear();
    for (Members& item : event.objects("unsearched")) {
      summary_.unsearched.push_back(
          {.topic = item.required_text("topic"),
           .side = item.text("part") == "key" ? serde::Side::Key : serde::Side::Value,
           .format = filter::format_named(item.required_text("format"))
                         .value_or(scan::PayloadFormat::Binary),
           .count = count(item, "count")});
    }
    summary_.seconds = real(event, "seconds").value_or(0);
    // A server sends a cursor only when it has changed.
    if (auto cursor = event.parsed("cursor", scan::decode_cursor))
      summary_.cursor = std::move(cursor);
  }

  void take_end(Members& event) {
    summary_.cursor.reset();
    take_counts(event);
    fetcher_ = event.text("fetcher").value_or("");
    if (auto place = event.object("failedAt")) summary_.failed_at = record_place(*place);

    const std::string stop = event.required_text("stop");
    // Any other stop, a cancellation that nobody here asked for too, leaves the read undone.
    summary_.stop = Stop::Error;
    for (const Stop known :
         {Stop::End, Stop::Limit, Stop::Lateness, Stop::ScanCeiling, Stop::TimeCeiling}) {
      if (stop == scan::name_of(known)) summary_.stop = known;
    }
    if (auto problem = event.object("error")) {
      summary_.stop = Stop::Error;
      summary_.error = error_of(*problem);
    } else if (summary_.stop == Stop::Error) {
      summary_.error = {Fault::Unavailable, formatted("the server ended the read ({})", stop)};
    }
  }

  Result<> tick() {
    if (!began_ ||
        sink_.tick({.tally = summary_.tally, .seconds = summary_.seconds, .share = share_}))
      return {};
    if (!give_up_) give_up_ = Clock::now() + cursor_patience;
    if (caught_signal() != 0 && !summary_.cursor && Clock::now() < *give_up_) return {};
    return fail(Fault::Cancelled, "cancelled");
  }

  const ReadFlags& flags_;
  const scan::ReadRequest& request_;
  StreamSink& sink_;
  /// As of the last event. Its cursor lasts only until more output comes.
  scan::Summary summary_;
  std::optional<double> share_;
  std::string fetcher_;
  RemoteFacts facts_{.scripted = flags_.script.has_value()};
  bool began_ = false;
  std::optional<Clock::time_point> give_up_;
};

}  // namespace

Result<RemoteEnding> read_through_server(const ReadFlags& flags, const RemoteSearch& search,
                                         const output::OutputChoice& choice, StreamSink& sink) {
  SLUICE_TRY(require_utf8(flags, search.filter));
  const auto remote = SLUICE_TRY(flags.remote.open(flags.connection));
  return Listener(flags, search.request, sink)
      .run(*remote, call_for(flags, search_of(flags, search), choice));
}

}  // namespace sluice::cli
