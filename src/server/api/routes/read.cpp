#include <algorithm>
#include <utility>

#include "engine/output/form.h"
#include "server/api/events.h"
#include "server/api/record_json.h"
#include "server/api/route.h"

namespace sluice::server {
namespace {

constexpr std::size_t usual_preview = 16 * kib;
constexpr std::int64_t least_preview = 64;

class RecordEvents final : public EventOutput {
 public:
  /// With no preview, matches are only counted.
  RecordEvents(ApiCall& call, std::optional<std::size_t> preview)
      : EventOutput(call, "application/x-ndjson"), preview_(preview) {}

  std::unique_ptr<scan::Renderer> renderer() override {
    return preview_ ? std::make_unique<Renderer>(*preview_) : nullptr;
  }

 private:
  class Renderer final : public scan::Renderer {
   public:
    explicit Renderer(std::size_t preview) : preview_(preview) {}

    Result<> render(record::RecordView& record, std::string& out) override {
      SLUICE_TRY(append_record_members(out += R"({"type":"record",)", record, preview_));
      out += "}\n";
      return {};
    }

   private:
    std::size_t preview_;
  };

  const std::optional<std::size_t> preview_;
};

/// Streams records as the CLI prints them, in `output` events.
class OutputEvents final : public EventOutput {
 public:
  OutputEvents(ApiCall& call, output::OutputChoice choice, bool count)
      : EventOutput(call, "application/vnd.sluice.output"),
        choice_(std::move(choice)),
        count_(count) {}

  Result<> prepare(const scan::ReadRequest& request) override {
    form_ = SLUICE_TRY(choose_form(choice_, request.filter, request.search.filter.anywhere,
                                   request.search.may_span_topics()));
    if (count_) form_ = {};
    return EventOutput::prepare(request);
  }

  std::unique_ptr<scan::Renderer> renderer() override {
    return form_.renderer ? form_.renderer() : nullptr;
  }

  Result<> write(std::string_view rendered, const http::GiveUp& give_up) override {
    const std::string heading = std::exchange(form_.heading, {});
    const auto event =
        json::Object().add("type", "output").add("bytes", heading.size() + rendered.size());
    SLUICE_TRY(EventOutput::write(event.text() + '\n' + heading, give_up));
    return rendered.empty() ? Result<>() : EventOutput::write(rendered, give_up);
  }

  /// Sends a heading that is still due.
  Result<> flush(const http::GiveUp& give_up) {
    return form_.heading_when_empty && !form_.heading.empty() ? write({}, give_up) : Result<>();
  }

 private:
  const output::OutputChoice choice_;
  const bool count_;
  output::OutputFormat form_;
};

/// Sends records as a file, with no events around them.
class Download final : public ReadOutput {
 public:
  Download(ApiCall& call, std::string form) : call_(call), name_(std::move(form)) {}

  Result<> prepare(const scan::ReadRequest& request) override {
    form_ = SLUICE_TRY(output::choose_form({name_}, request.filter, false, false));
    return {};
  }

  Result<> begin(const std::vector<OpenedTopic>& /*topics*/, const http::GiveUp& give_up) override {
    const std::string_view extension = name_ == "csv" ? "csv" : name_ == "value" ? "txt" : "jsonl";
    call_.begin_stream(
        "application/octet-stream",
        {{"Content-Disposition", formatted("attachment; filename=records.{}", extension)}});
    return form_.heading.empty() ? Result<>() : write(form_.heading, give_up);
  }

  std::unique_ptr<scan::Renderer> renderer() override { return form_.renderer(); }

  Result<> write(std::string_view rendered, const http::GiveUp& give_up) override {
    return call_.exchange().send(rendered, give_up);
  }

 private:
  ApiCall& call_;
  const std::string name_;
  output::OutputFormat form_;
};

Result<> stream_output(ApiCall& call, const ServedCluster& cluster, const query::Search& search,
                       const ReadPurpose& purpose, output::OutputChoice choice, bool count) {
  OutputEvents out(call, std::move(choice), count);
  const ReadEnding ending = SLUICE_TRY(guarded_read(call, cluster, search, purpose, out));
  SLUICE_TRY(out.flush(last_patience(call)));
  return out.end(ending);
}

Result<> read(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  auto body = SLUICE_TRY(call.body());
  const query::Search search = take_search(body);
  const auto preview =
      static_cast<std::size_t>(body.integer("preview", least_preview, mib).value_or(usual_preview));
  const bool count = body.flag("count");
  SLUICE_TRY(call.check(body));
  RecordEvents out(call, count ? std::nullopt : std::optional(preview));
  return out.end(SLUICE_TRY(guarded_read(call, cluster, search, {}, out)));
}

Result<> print(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  auto body = SLUICE_TRY(call.body());
  const query::Search search = take_search(body);
  const auto form = body.text("form");
  output::OutputChoice choice{
      form.value_or("json"), body.text("format"), {body.flag("terminal"), body.flag("colour")}};
  if (!std::ranges::contains(std::array{"table", "json", "value", "csv"}, choice.name))
    body.refuse("form", "expected table, json, value or csv");
  if (form && choice.format) body.refuse("format", "give only one of form and format");
  // Each token can repeat a whole record, so their number bounds a read's memory.
  constexpr std::ptrdiff_t most_tokens = 32;
  if (choice.format &&
      (std::ranges::count(*choice.format, '%') > most_tokens || choice.format->size() > 4 * kib)) {
    body.refuse("format", formatted("the most is {} tokens and 4 KiB", most_tokens));
  }
  const bool count = body.flag("count");
  SLUICE_TRY(call.check(body));
  return stream_output(call, cluster, search, {}, std::move(choice), count);
}

Result<> export_matches(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  auto body = SLUICE_TRY(call.body());
  const query::Search search = take_search(body);
  const std::string form = body.required_text("form");
  if (!std::ranges::contains(std::array{"export", "json", "csv", "value"}, form))
    body.refuse("form", "expected export, json, csv or value");
  const bool events = body.flag("events");
  if (search.follow && !events)
    body.refuse("follow", "a file has to end, so following needs events");
  SLUICE_TRY(call.check(body));

  call.entry().details.add("form", form);
  const ReadPurpose purpose{
      .also = access::Permission::Export, .lossless = form == "export", .exhaustive = true};
  if (events) return stream_output(call, cluster, search, purpose, {form}, false);

  Download out(call, form);
  const ReadEnding ending = SLUICE_TRY(guarded_read(call, cluster, search, purpose, out));
  const scan::Stop stop = ending.summary.stop;
  const bool as_asked =
      stop == scan::Stop::End || stop == scan::Stop::Limit || stop == scan::Stop::Lateness;
  if (as_asked && ending.thorough) call.exchange().finish();
  return {};
}

}  // namespace

std::vector<Route> read_routes() {
  return {{"POST", "/clusters/{cluster}/reads", "read", read, Body::Small},
          {"POST", "/clusters/{cluster}/prints", "print", print, Body::Small},
          {"POST", "/clusters/{cluster}/exports", "export", export_matches, Body::Small}};
}

}  // namespace sluice::server
