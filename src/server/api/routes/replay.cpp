#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "base/core/strings.h"
#include "engine/output/form.h"
#include "engine/produce/spool_feed.h"
#include "engine/query/options.h"
#include "engine/record/record.h"
#include "server/api/events.h"
#include "server/api/guarded_read.h"
#include "server/api/route.h"
#include "server/api/writing.h"

namespace sluice::server {
namespace {

using namespace std::string_view_literals;
using access::Permission;

constexpr std::size_t most_records = 10'000;
constexpr std::chrono::milliseconds report_interval(200);

using Position = std::pair<client::PartitionId, client::Offset>;

/// The API's `ReplayRequest`.
struct ReplayRequest {
  std::string topic;
  /// Each record's index in the request.
  std::map<Position, std::size_t> records;
  std::optional<client::Isolation> isolation;
  std::string to;
  std::optional<std::string> to_cluster;
  bool keep_partitions = false;
  bool restamp = false;
  bool keep_timestamps = false;
  bool force = false;
  bool allow_unmasked = false;
  bool dry_run = false;
  bool events = false;
};

ReplayRequest take_replay(json::Members& body) {
  ReplayRequest asked{.topic = body.required_text("topic")};
  std::vector<json::Members> records = body.objects("records");
  if (records.empty() || records.size() > most_records)
    body.refuse("records", formatted("expected from 1 to {} records", most_records));
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto required = [&](std::string_view name, std::int64_t most) {
      const auto number = records[i].integer(name, 0, most);
      if (!number) records[i].refuse(name, "it is required");
      return number.value_or(0);
    };
    const Position position{static_cast<client::PartitionId>(required(
                                "partition", std::numeric_limits<client::PartitionId>::max())),
                            required("offset", client::no_end)};
    if (!asked.records.emplace(position, i).second)
      body.refuse(formatted("records[{}]", i), "it is given twice");
  }
  asked.isolation = query::read_search(body, std::array{"isolation"sv}).isolation;
  asked.to = body.required_text("to");
  asked.to_cluster = body.text("toCluster");
  asked.keep_partitions = body.flag("keepPartitions");
  asked.restamp = body.flag("restamp");
  asked.keep_timestamps = body.flag("keepTimestamps");
  if (asked.restamp && asked.keep_timestamps)
    body.refuse("keepTimestamps", "it cannot go with restamp");
  asked.force = body.flag("force");
  asked.allow_unmasked = body.flag("allowUnmasked");
  asked.dry_run = body.flag("dryRun");
  asked.events = body.flag("events");
  return asked;
}

/// What comes before each record's export line on its way from a worker.
struct Label {
  std::size_t index;
  std::size_t size;
};

class LabelledRenderer final : public scan::Renderer {
 public:
  explicit LabelledRenderer(const ReplayRequest& asked) : asked_(asked) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    const std::size_t start = out.size();
    out.append(sizeof(Label), '\0');
    SLUICE_TRY(export_->render(record, out));
    const Label label{asked_.records.at({record.partition(), record.offset()}),
                      out.size() - start - sizeof(Label)};
    std::memcpy(&out[start], &label, sizeof(Label));
    return {};
  }

 private:
  const ReplayRequest& asked_;
  const std::unique_ptr<scan::Renderer> export_ = output::export_form().renderer();
};

/// Keeps the records as an export, and sends them once it has them all. So the read's slot and its
/// two entries in the trail are the write's too.
class Replay final : public ReadOutput {
 public:
  Replay(ApiCall& call, const ServedCluster& source, const ReplayRequest& asked)
      : call_(call), source_(source), asked_(asked), lines_(asked.records.size()) {}

  Result<> prepare(const scan::ReadRequest& /*request*/) override {
    const ServedCluster* const target =
        asked_.to_cluster ? call_.setup().find(*asked_.to_cluster) : &source_;
    if (asked_.to_cluster &&
        (target == nullptr || !call_.rights().allows_somewhere(Permission::Write, target->place)))
      return call_.refuse({Fault::Denied, "there is no such cluster where you have messages.write"},
                          "toCluster");
    call_.entry().details.add("records", lines_.size()).add("toCluster", target->place.cluster);
    auto admitted = GuardedWrite::admit(call_, *target, asked_.to);
    if (!admitted) return call_.refuse(admitted.error(), "to");
    call_.entry().details.add("to", asked_.to).add("dryRun", asked_.dry_run);
    write_ = *std::move(admitted);
    target_ = target;
    if (const auto opened = write_->open({}); !opened) return call_.refuse(opened.error(), "to");

    const Setup& setup = call_.setup();
    const auto kept = setup.masks_on(target->place, asked_.to);
    for (const mask::MaskPtr& mask : setup.masks_on(source_.place, asked_.topic)) {
      if (std::ranges::contains(kept, mask)) continue;
      warnings.push_back(formatted(
          "the mask \"{}\" does not cover topic {}, so its readers can see what that mask hides",
          mask->name, asked_.to));
    }
    if (!warnings.empty() && !asked_.allow_unmasked) {
      return call_.refuse(
          {.status = 409,
           .code = "unmasks",
           .detail = join(warnings, ", and ") + "; allowUnmasked sends the records all the same",
           .member = "to",
           .remedy = "allowUnmasked"});
    }
    if (!warnings.empty()) call_.entry().details.add("allowUnmasked", true);
    if (asked_.force) call_.entry().details.add("force", true);
    write_->depend_on([this] { return may_still_read(); });
    return {};
  }

  Result<> begin(const std::vector<OpenedTopic>& /*topics*/,
                 const http::GiveUp& /*give_up*/) override {
    if (asked_.events) call_.begin_stream("application/x-ndjson");
    return {};
  }

  std::unique_ptr<scan::Renderer> renderer() override {
    return std::make_unique<LabelledRenderer>(asked_);
  }

  Result<> write(std::string_view rendered, const http::GiveUp& /*give_up*/) override {
    while (!rendered.empty()) {
      Label label{};
      std::memcpy(&label, rendered.data(), sizeof(Label));
      lines_[label.index] = {write_->spool().size(), label.size};
      SLUICE_TRY(write_->put_by(rendered.substr(sizeof(Label), label.size)));
      rendered.remove_prefix(sizeof(Label) + label.size);
    }
    return {};
  }

  Result<> tick(const scan::Progress& progress, const http::GiveUp& /*give_up*/) override {
    report(progress.tally.matched, 0);
    return write_->goes_on();
  }

  Result<> settle(const scan::Summary& summary) override {
    if (summary.error) return {};
    SLUICE_TRY(check_whole(summary.stop));
    SLUICE_TRY(record_at_target());
    produce::SpoolFeed feed(write_->spool(), std::move(lines_));
    produce::WriteObserver observer{
        .warn = [this](std::string_view warning) { warnings.emplace_back(warning); },
        .progress = [this, read = asked_.records.size()](auto taken) { report(read, taken); }};
    if (asked_.dry_run) observer.preview = [](std::string_view) { return Result<>(); };
    produce::WriteRequest request =
        SLUICE_TRY(write_->request({&feed, produce::export_input, "record"}));
    request.force = asked_.force;
    request.keep_partitions = asked_.keep_partitions;
    request.restamp = asked_.restamp;
    request.restamp_option = "restamp";
    request.keep_timestamps = asked_.keep_timestamps;
    outcome = write_->run(request, std::move(observer));
    if (!outcome.error) return {};
    if (!outcome.culprit) return fail(*outcome.error);
    return call_.refuse(*outcome.error, formatted("records[{}]", outcome.culprit->number - 1));
  }

  produce::WriteOutcome outcome;
  std::vector<std::string> warnings;

 private:
  /// Sends a `progress` event if one is due. A client that has left is noticed by the write.
  void report(std::uint64_t read, std::uint64_t taken) {
    const auto now = Clock::now();
    if (!asked_.events || now < next_report_) return;
    next_report_ = now + report_interval;
    const auto event = json::Object().add("type", "progress").add("read", read).add("taken", taken);
    std::ignore = call_.exchange().send(event.text() + '\n', [this] { return !write_->goes_on(); });
  }

  /// An entry has one cluster, and those who audit only the target's have to see the write too.
  Result<> record_at_target() {
    if (target_ == &source_ || asked_.dry_run) return {};
    access::AuditEntry entry = call_.entry();
    entry.cluster = target_->place.cluster;
    entry.topics = {asked_.to};
    entry.details = json::Object().add("records", lines_.size());
    SLUICE_TRY(call_.record(entry));
    return {};
  }

  Result<> may_still_read() {
    auto now = call_.standing(source_);
    if (!now) return call_.refuse(now.error());
    const access::ClusterScope& place = now->cluster->place;
    if (now->caller.rights.allows(Permission::Read, place, asked_.topic) &&
        now->setup->masks_for(now->caller.rights, place, asked_.topic).empty()) {
      return {};
    }
    return call_.refuse(revoked(formatted("you may no longer read all of topic {}", asked_.topic)));
  }

  Result<> check_whole(scan::Stop stop) {
    if (stop == scan::Stop::Cancelled) return fail(Fault::Cancelled, "the client left");
    if (stop != scan::Stop::End)
      return call_.refuse(
          {Fault::Limit,
           "the server's cap on a read came before the last record: replay fewer at a time"},
          "records");
    for (const auto& [position, index] : asked_.records) {
      if (lines_[index].size > 0) continue;
      const Error gone{
          Fault::NotFound,
          formatted("{} partition {} has no readable record at offset {}, so nothing was sent",
                    asked_.topic, position.first, position.second)};
      return call_.refuse(gone, formatted("records[{}]", index));
    }
    return {};
  }

  ApiCall& call_;
  const ServedCluster& source_;
  const ServedCluster* target_ = nullptr;
  const ReplayRequest& asked_;
  std::unique_ptr<GuardedWrite> write_;
  Clock::time_point next_report_;
  /// Where each record is in the spool, in the request's order. Empty until it has been read.
  std::vector<produce::SpoolFeed::Stretch> lines_;
};

Result<> replay(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  json::Members body = SLUICE_TRY(call.body());
  const ReplayRequest asked = take_replay(body);
  SLUICE_TRY(call.check(body));
  if (const auto allowed = call.require(Permission::Read, cluster, asked.topic); !allowed)
    return call.refuse(allowed.error(), "topic");

  query::Search search{.topics = {asked.topic}, .isolation = asked.isolation};
  ReadPurpose purpose{.lossless = true, .exhaustive = true, .small = true};
  for (const auto& [position, index] : asked.records)
    purpose.picks[position.first].push_back(position.second);
  for (const auto& [partition, offsets] : purpose.picks) search.partitions.push_back(partition);
  Replay out(call, cluster, asked);
  const ReadEnding ending = SLUICE_TRY(guarded_read(call, cluster, search, purpose, out));
  const bool is_refused = ending.problem && (out.outcome.taken == 0 || asked.dry_run);
  out.outcome.error = ending.summary.error;
  if (!asked.events) {
    if (is_refused) return call.refuse(*ending.problem);
    return reply_written(call, out.outcome, out.warnings);
  }
  json::Object end = json::Object().add("type", "end");
  end.merge(deliveries_json(call, out.outcome)).add("warnings", out.warnings);
  SLUICE_TRY(call.exchange().send(end.text() + '\n', last_patience(call)));
  call.exchange().finish();
  return {};
}

}  // namespace

std::vector<Route> replay_routes() {
  return {{"POST", "/clusters/{cluster}/replays", "replay", replay, Body::Small}};
}

}  // namespace sluice::server
