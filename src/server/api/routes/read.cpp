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
constexpr std::int64_t widest_terminal = 10'000;

/// Streams a read's matches as `record` events, or its summary as `group` or `field` events.
class RecordEvents final : public EventOutput {
 public:
  /// With no preview, matches are only counted.
  RecordEvents(ApiCall& call, const query::Search& search, std::optional<std::size_t> preview)
      : EventOutput(call, "application/x-ndjson"), stats_(search.stats), preview_(preview) {}

  std::unique_ptr<scan::Renderer> renderer() override {
    return preview_ ? std::make_unique<Renderer>(stats_, *preview_) : nullptr;
  }

 private:
  class Renderer final : public scan::Renderer {
   public:
    Renderer(std::span<const std::string> stats, std::size_t preview)
        : stats_(stats), preview_(preview) {}

    Result<> render(record::RecordView& record, std::string& out) override {
      SLUICE_TRY(append_record_members(out += R"({"type":"record",)", record, preview_));
      out += "}\n";
      return {};
    }

    Result<> render_groups(const aggregate::GroupPage& page, std::string& out) override {
      for (const aggregate::Group& group : page.groups)
        append_event(out, "group", aggregate::to_json(group, page, stats_));
      return {};
    }

    Result<> render_fields(const aggregate::FieldList& list, std::string& out) override {
      for (const aggregate::FieldProfile& field : list.fields)
        append_event(out, "field", aggregate::to_json(field, list));
      return {};
    }

   private:
    static void append_event(std::string& out, std::string_view type, const json::Object& members) {
      out.append(json::Object().add("type", type).merge(members).text()) += '\n';
    }

    std::span<const std::string> stats_;
    std::size_t preview_;
  };

  const std::span<const std::string> stats_;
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
    form_ = SLUICE_TRY(choose_form(choice_, request));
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

  /// Sends a heading that is still due, and the last event.
  Result<> finish(const ReadEnding& ending, const http::GiveUp& give_up) {
    if (form_.heading_when_empty && !form_.heading.empty()) SLUICE_TRY(write({}, give_up));
    json::Object more;
    if (form_.blank_columns) {
      if (const auto blank = form_.blank_columns(); !blank.empty()) more.add("blankColumns", blank);
    }
    return end(ending, more);
  }

 private:
  const output::OutputChoice choice_;
  const bool count_;
  output::OutputFormat form_;
};

/// Sends records as a file, with no events around them.
class Download final : public ReadOutput {
 public:
  Download(ApiCall& call, output::OutputChoice choice) : call_(call), choice_(std::move(choice)) {}

  Result<> prepare(const scan::ReadRequest& request) override {
    form_ = SLUICE_TRY(choose_form(choice_, request));
    stem_ = request.search.summarises() ? "summary" : "records";
    return {};
  }

  Result<> begin(const std::vector<OpenedTopic>& /*topics*/, const http::GiveUp& give_up) override {
    const std::string& name = choice_.name;
    const std::string_view extension = name == "csv" ? "csv" : name == "value" ? "txt" : "jsonl";
    call_.begin_stream(
        "application/octet-stream",
        {{"Content-Disposition", formatted("attachment; filename={}.{}", stem_, extension)}});
    return form_.heading.empty() ? Result<>() : write(form_.heading, give_up);
  }

  std::unique_ptr<scan::Renderer> renderer() override { return form_.renderer(); }

  Result<> write(std::string_view rendered, const http::GiveUp& give_up) override {
    return call_.exchange().send(rendered, give_up);
  }

 private:
  ApiCall& call_;
  const output::OutputChoice choice_;
  std::string_view stem_;
  output::OutputFormat form_;
};

Result<> stream_output(ApiCall& call, const ServedCluster& cluster, const query::Search& search,
                       const ReadPurpose& purpose, output::OutputChoice choice, bool count) {
  OutputEvents out(call, std::move(choice), count);
  const ReadEnding ending = SLUICE_TRY(guarded_read(call, cluster, search, purpose, out));
  return out.finish(ending, last_patience(call));
}

bool take_count(json::Members& body, const query::Search& search) {
  const bool count = body.flag("count");
  if (count && search.summarises())
    body.refuse("count", "a summary has its own counts, so leave this out");
  return count;
}

std::vector<std::string> take_select(ApiCall& call, json::Members& body) {
  std::vector<std::string> select = body.texts("select");
  if (!select.empty()) call.entry().details.add("select", select.size());
  return select;
}

Result<> read(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  auto body = SLUICE_TRY(call.body());
  const query::Search search = take_search(body);
  const auto preview =
      static_cast<std::size_t>(body.integer("preview", least_preview, mib).value_or(usual_preview));
  const bool count = take_count(body, search);
  SLUICE_TRY(call.check(body));
  RecordEvents out(call, search, count ? std::nullopt : std::optional(preview));
  return out.end(SLUICE_TRY(guarded_read(call, cluster, search, {}, out)));
}

Result<> print(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  auto body = SLUICE_TRY(call.body());
  const query::Search search = take_search(body);
  const auto form = body.text("form");
  output::OutputChoice choice{
      .name = form.value_or("json"),
      .format = body.text("format"),
      .screen = {body.flag("terminal"), body.flag("colour"),
                 static_cast<std::size_t>(body.integer("width", 0, widest_terminal).value_or(0))},
      .select = take_select(call, body)};
  if (!std::ranges::contains(std::array{"table", "json", "value", "csv"}, choice.name))
    body.refuse("form", "expected table, json, value or csv");
  if (form && choice.format) body.refuse("format", "give only one of form and format");
  // Each token can repeat a whole record, so their number bounds a read's memory.
  constexpr std::ptrdiff_t most_tokens = 32;
  if (choice.format &&
      (std::ranges::count(*choice.format, '%') > most_tokens || choice.format->size() > 4 * kib)) {
    body.refuse("format", formatted("the most is {} tokens and 4 KiB", most_tokens));
  }
  const bool count = take_count(body, search);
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
  const output::OutputChoice choice{.name = form, .select = take_select(call, body)};
  const bool events = body.flag("events");
  if (search.follow && !events)
    body.refuse("follow", "a file has to end, so following needs events");
  SLUICE_TRY(call.check(body));

  call.entry().details.add("form", form);
  const ReadPurpose purpose{
      .also = access::Permission::Export, .lossless = form == "export", .exhaustive = true};
  if (events) return stream_output(call, cluster, search, purpose, choice, false);

  Download out(call, choice);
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
