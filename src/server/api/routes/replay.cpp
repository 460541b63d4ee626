#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "base/core/strings.h"
#include "engine/output/form.h"
#include "engine/produce/spool_feed.h"
#include "engine/record/record.h"
#include "server/api/events.h"
#include "server/api/guarded_read.h"
#include "server/api/one_of.h"
#include "server/api/route.h"
#include "server/api/writing.h"

namespace sluice::server {
namespace {

using access::Permission;

constexpr std::size_t most_records = 10'000;
constexpr std::chrono::milliseconds report_interval(200);

using Position = std::pair<client::PartitionId, client::Offset>;

/// The API's `ReplayRequest`.
struct Wish {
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

Wish take_wish(json::Members& body) {
  Wish wish{.topic = body.required_text("topic")};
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
    if (!wish.records.emplace(position, i).second)
      body.refuse(formatted("records[{}]", i), "it is given twice");
  }
  wish.isolation = one_of<client::Isolation>(body, "isolation", {"committed", "uncommitted"});
  wish.to = body.required_text("to");
  wish.to_cluster = body.text("toCluster");
  wish.keep_partitions = body.flag("keepPartitions");
  wish.restamp = body.flag("restamp");
  wish.keep_timestamps = body.flag("keepTimestamps");
  if (wish.restamp && wish.keep_timestamps)
    body.refuse("keepTimestamps", "it cannot go with restamp");
  wish.force = body.flag("force");
  wish.allow_unmasked = body.flag("allowUnmasked");
  wish.dry_run = body.flag("dryRun");
  wish.events = body.flag("events");
  return wish;
}

/// What comes before each record's export line on its way from a worker.
struct Label {
  std::size_t index;
  std::size_t size;
};

class LabelledRenderer final : public scan::Renderer {
 public:
  explicit LabelledRenderer(const Wish& wish) : wish_(wish) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    const std::size_t start = out.size();
    out.append(sizeof(Label), '\0');
    SLUICE_TRY(export_->render(record, out));
    const Label label{wish_.records.at({record.partition(), record.offset()}),
                      out.size() - start - sizeof(Label)};
    std::memcpy(&out[start], &label, sizeof(Label));
    return {};
  }

 private:
  const Wish& wish_;
  const std::unique_ptr<scan::Renderer> export_ = output::export_form().renderer();
};

/// Keeps the records as an export, and sends them once it has them all. So the read's slot and its
/// two entries in the trail are the write's too.
class Replay final : public ReadOutput {
 public:
  Replay(ApiCall& call, const ServedCluster& source, const Wish& wish)
      : call_(call), source_(source), wish_(wish), lines_(wish.records.size()) {}

  Result<> prepare(const scan::ReadRequest& /*request*/) override {
    const ServedCluster* const target =
        wish_.to_cluster ? call_.setup().find(*wish_.to_cluster) : &source_;
    if (wish_.to_cluster &&
        (target == nullptr || !call_.rights().allows_somewhere(Permission::Write, target->place)))
      return call_.refuse({Fault::Denied, "there is no such cluster where you have messages.write"},
                          "toCluster");
    call_.entry().details.add("records", lines_.size()).add("toCluster", target->place.cluster);
    auto admitted = GuardedWrite::admit(call_, *target, wish_.to);
    if (!admitted) return call_.refuse(admitted.error(), "to");
    call_.entry().details.add("to", wish_.to).add("dryRun", wish_.dry_run);
    write_ = *std::move(admitted);
    target_ = target;
    if (const auto opened = write_->open({}); !opened) return call_.refuse(opened.error(), "to");

    const Setup& setup = call_.setup();
    const auto kept = setup.masks_on(target->place, wish_.to);
    for (const mask::MaskPtr& mask : setup.masks_on(source_.place, wish_.topic)) {
      if (std::ranges::contains(kept, mask)) continue;
      warnings.push_back(formatted(
          "the mask \"{}\" does not cover topic {}, so its readers can see what that mask hides",
          mask->name, wish_.to));
    }
    if (!warnings.empty() && !wish_.allow_unmasked) {
      return call_.refuse(
          {.status = 409,
           .code = "unmasks",
           .detail = join(warnings, ", and ") + "; allowUnmasked sends the records all the same",
           .member = "to"});
    }
    if (!warnings.empty()) call_.entry().details.add("allowUnmasked", true);
    if (wish_.force) call_.entry().details.add("force", true);
    write_->depend_on([this] { return may_still_read(); });
    return {};
  }

  Result<> begin(const std::vector<OpenedTopic>& /*topics*/,
                 const http::GiveUp& /*give_up*/) override {
    if (wish_.events) call_.begin_stream("application/x-ndjson");
    return {};
  }

  std::unique_ptr<scan::Renderer> renderer() override {
    return std::make_unique<LabelledRenderer>(wish_);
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
        .progress = [this, read = wish_.records.size()](auto taken) { report(read, taken); }};
    if (wish_.dry_run) observer.preview = [](std::string_view) { return Result<>(); };
    produce::WriteRequest request =
        SLUICE_TRY(write_->request({&feed, produce::export_input, "record"}));
    request.force = wish_.force;
    request.keep_partitions = wish_.keep_partitions;
    request.restamp = wish_.restamp;
    request.restamp_option = "restamp";
    request.keep_timestamps = wish_.keep_timestamps;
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
    const auto now = std::chrono::steady_clock::now();
    if (!wish_.events || now < next_report_) return;
    next_report_ = now + report_interval;
    const auto event = json::Object().add("type", "progress").add("read", read).add("taken", taken);
    std::ignore = call_.exchange().send(event.text() + '\n', [this] { return !write_->goes_on(); });
  }

  /// An entry has one cluster, and those who audit only the target's have to see the write too.
  Result<> record_at_target() {
    if (target_ == &source_ || wish_.dry_run) return {};
    access::AuditEntry entry = call_.entry();
    entry.cluster = target_->place.cluster;
    entry.topics = {wish_.to};
    entry.details = json::Object().add("records", lines_.size());
    SLUICE_TRY(call_.record(entry));
    return {};
  }

  Result<> may_still_read() {
    auto now = call_.standing(source_);
    if (!now) return call_.refuse(std::move(now).error());
    const access::ClusterScope& place = now->cluster->place;
    if (now->caller.rights.allows(Permission::Read, place, wish_.topic) &&
        now->setup->masks_for(now->caller.rights, place, wish_.topic).empty()) {
      return {};
    }
    return call_.refuse(revoked(formatted("you may no longer read all of topic {}", wish_.topic)));
  }

  Result<> check_whole(scan::Stop stop) {
    if (stop == scan::Stop::Cancelled) return fail(Fault::Cancelled, "the client left");
    if (stop != scan::Stop::End)
      return call_.refuse(
          {Fault::Limit,
           "the server's cap on a read came before the last record: replay fewer at a time"},
          "records");
    for (const auto& [position, index] : wish_.records) {
      if (lines_[index].size > 0) continue;
      const Error gone{
          Fault::NotFound,
          formatted("{} partition {} has no readable record at offset {}, so nothing was sent",
                    wish_.topic, position.first, position.second)};
      return call_.refuse(gone, formatted("records[{}]", index));
    }
    return {};
  }

  ApiCall& call_;
  const ServedCluster& source_;
  const ServedCluster* target_ = nullptr;
  const Wish& wish_;
  std::unique_ptr<GuardedWrite> write_;
  std::chrono::steady_clock::time_point next_report_;
  /// Where each record is in the spool, in the request's order. Empty until it has been read.
  std::vector<produce::SpoolFeed::Stretch> lines_;
};

Result<> replay(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  json::Members body = SLUICE_TRY(call.body());
  const Wish wish = take_wish(body);
  SLUICE_TRY(call.check(body));
  if (const auto allowed = call.require(Permission::Read, cluster, wish.topic); !allowed)
    return call.refuse(allowed.error(), "topic");

  Search search{.request = {.topics = {wish.topic}}, .isolation = wish.isolation};
  for (const auto& [position, index] : wish.records)
    search.request.picks[position.first].push_back(position.second);
  for (const auto& [partition, offsets] : search.request.picks)
    search.request.partitions.push_back(partition);
  Replay outlet(call, cluster, wish);
  const ReadEnding ending =
      SLUICE_TRY(guarded_read(call, cluster, std::move(search),
                              {.lossless = true, .exhaustive = true, .small = true}, outlet));
  const bool is_refused = ending.problem && (outlet.outcome.taken == 0 || wish.dry_run);
  outlet.outcome.error = ending.summary.error;
  if (!wish.events) {
    if (is_refused) return call.refuse(*ending.problem);
    return reply_written(call, outlet.outcome, outlet.warnings);
  }
  json::Object end = json::Object().add("type", "end");
  end.merge(deliveries_json(call, outlet.outcome)).add("warnings", outlet.warnings);
  SLUICE_TRY(call.exchange().send(end.text() + '\n', last_patience(call)));
  call.exchange().finish();
  return {};
}

}  // namespace

std::vector<Route> replay_routes() {
  return {{"POST", "/clusters/{cluster}/replays", "replay", replay, Body::Small}};
}

}  // namespace sluice::server
