#include "app/cli/read_remote.h"

#include <algorithm>
#include <cmath>

#include "app/cli/signals.h"
#include "base/json/build.h"
#include "base/text/utf8.h"
#include "engine/scan/findings_json.h"

namespace sluice::cli {
namespace {

using json::Members;
using scan::Stop;

/// How long a read that was interrupted goes on, to reach a place that has a cursor. An idle
/// server reports once a second.
constexpr std::chrono::milliseconds cursor_patience(1500);

/// JSON would repair such text, and the search would be for something else.
Result<> require_utf8(const ReadFlags& flags, const query::Search& search) {
  std::vector<std::pair<std::string_view, std::string>> texts{
      {"the filter", search.filter.box ? search.filter.box->text : ""},
      {"--key", search.key.value_or("")},
      {"--from-group", search.from_group.value_or("")},
      {"-f", flags.format.value_or("")}};
  for (const std::string& each : search.filter.conditions) texts.emplace_back("--where", each);
  for (const std::string& each : search.by) texts.emplace_back("--by", each);
  for (const std::string& each : search.stats) texts.emplace_back("--stat", each);
  for (const std::string& each : flags.select) texts.emplace_back("--select", each);
  for (const auto& [name, given] : texts) {
    if (!text::is_utf8(given))
      return fail(Fault::Invalid, "{} is not UTF-8, and a server takes nothing else", name);
  }
  return {};
}

Result<> refuse_local_flags(const ReadFlags& flags) {
  constexpr std::string_view no_files =
      "the server reads no file of yours; its configuration gives a topic a schema";
  constexpr std::string_view no_subjects =
      "the server's configuration gives a topic a subject; the serde registry needs none";
  const std::tuple<bool, std::string_view, std::string_view> local[] = {
      {flags.group.has_value(), "--group",
       "the server joins no group for a reader; --from-group starts where one has committed"},
      {flags.file.has_value(), "--file", "an export is read here, with no server"},
      {flags.fetcher.has_value(), "--fetcher", "the server chooses how to fetch"},
      {flags.serdes.key.schema.has_value(), "--key-schema", no_files},
      {flags.serdes.value.schema.has_value(), "--value-schema", no_files},
      {flags.serdes.key.subject.has_value(), "--key-subject", no_subjects},
      {flags.serdes.value.subject.has_value(), "--value-subject", no_subjects},
      {!flags.serdes.proto_paths.empty(), "--proto-path", no_files},
  };
  for (const auto& [given, name, why] : local) {
    if (given) return fail(Fault::Invalid, "{} does not go with --server: {}", name, why);
  }
  return {};
}

/// Refuses an unknown serde. Whether one that needs a schema has one is for the server to say.
Result<> check_serde_names(SerdeFlags serdes) {
  constexpr std::array<std::string_view, 3> with_schema{"registry", "avro", "protobuf"};
  for (auto* const name : {&serdes.key.serde, &serdes.value.serde}) {
    if (*name && std::ranges::contains(with_schema, **name)) name->reset();
  }
  SLUICE_TRY(serdes.resolve({}));
  return {};
}

bool has_script(const query::Search& search) {
  return search.filter.box && search.filter.box->mode == filter::FilterMode::Script;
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
  if (choice.screen.width > 0 && choice.name == "table" && !choice.format && !flags.count)
    body.add("width", choice.screen.width);
  if (!choice.select.empty()) body.add("select", choice.select);
  return {.path = "/prints", .body = body.add("count", flags.count).text()};
}

/// Turns a read's events back into calls of its sink, and its summary.
class EventReader {
 public:
  EventReader(const ReadFlags& flags, const query::Search& search, StreamSink& sink)
      : flags_(flags), search_(search), sink_(sink) {}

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
    return RemoteEnding{std::move(summary_), facts_, std::move(blank_columns_)};
  }

 private:
  Result<> take(std::string_view type, Members& event) {
    if (type == "start") {
      take_start(event);
    } else if (type == "progress") {
      take_counts(event);
      share_ = scan::read_real(event, "share");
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
    const auto most_seconds = scan::read_real(event, "maxSeconds");
    // Only a cap gives these a ceiling that was not asked for.
    const bool unbounded = search_.follow || (flags_.output == "export" && !flags_.count);
    const auto& [scan_given, max_scan] = search_.max_scan;
    const auto& [time_given, max_time] = search_.max_time;
    facts_.scan_capped = most_scanned && (scan_given || unbounded) &&
                         (!max_scan || std::cmp_less(*most_scanned, *max_scan));
    facts_.time_capped = most_seconds && (time_given || unbounded) &&
                         (!max_time || std::llround(*most_seconds * 1000) < max_time->count());
  }

  void take_counts(Members& event) {
    scan::read_counts(event, summary_);
    if (summary_.masked) sink_.hide_rate();
    // A server sends a cursor only when it has changed.
    if (auto cursor = event.parsed("cursor", query::decode_cursor))
      summary_.cursor = std::move(cursor);
  }

  void take_end(Members& event) {
    summary_.cursor.reset();
    take_counts(event);
    summary_.fetcher = event.text("fetcher").value_or("");
    blank_columns_ = event.integers("blankColumns", 0, std::ssize(flags_.select) - 1);
    // One that is out of range fails the call, and must not be used meanwhile.
    if (flags_.select.empty()) blank_columns_.clear();
    if (auto place = event.object("failedAt")) summary_.failed_at = query::read_place(*place);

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
    if (!began_ || sink_.tick({summary_, share_})) return {};
    if (!give_up_) give_up_ = Clock::now() + cursor_patience;
    if (caught_signal() != 0 && !summary_.cursor && Clock::now() < *give_up_) return {};
    return fail(Fault::Cancelled, "cancelled");
  }

  const ReadFlags& flags_;
  const query::Search& search_;
  StreamSink& sink_;
  /// As of the last event. Its cursor lasts only until more output comes.
  scan::Summary summary_;
  std::optional<double> share_;
  RemoteFacts facts_{.scripted = has_script(search_)};
  std::vector<std::int64_t> blank_columns_;
  bool began_ = false;
  std::optional<Clock::time_point> give_up_;
};

}  // namespace

Result<> prepare_remote(const ReadFlags& flags, scan::ReadRequest& request) {
  SLUICE_TRY(refuse_local_flags(flags));
  SLUICE_TRY(check_serde_names(flags.serdes));
  request.search.key_serde = flags.serdes.key.serde;
  request.search.value_serde = flags.serdes.value.serde;
  filter::FilterSpec checked = request.search.filter;
  // Compiling a script takes a sandbox, which this machine may lack.
  if (has_script(request.search)) checked.box.reset();
  request.filter = SLUICE_TRY(filter::CompiledFilter::compile(checked));
  return {};
}

Result<RemoteEnding> read_through_server(const ReadFlags& flags, const query::Search& search,
                                         const output::OutputChoice& choice, StreamSink& sink) {
  SLUICE_TRY(require_utf8(flags, search));
  const auto remote = SLUICE_TRY(flags.remote.open(flags.connection));
  return EventReader(flags, search, sink).run(*remote, call_for(flags, to_json(search), choice));
}

}  // namespace sluice::cli
