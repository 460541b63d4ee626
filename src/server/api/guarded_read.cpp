#include "server/api/guarded_read.h"

#include <algorithm>
#include <future>
#include <set>

#include "base/core/strings.h"
#include "base/core/units.h"
#include "base/logging/log.h"
#include "engine/scan/read.h"
#include "engine/spill/sorter.h"
#include "kafka/client/topic_names.h"
#include "kafka/connect/open.h"
#include "server/api/disk_claim.h"
#include "server/api/index_keeper.h"
#include "server/api/read_access.h"
#include "server/api/state.h"

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

/// A read that has waited this long for its client is idle.
constexpr auto stall_time = 1s;
constexpr auto grace_time = 2s;

/// Gives a ceiling the server's default if the user gave none, and lowers it to the server's cap.
template <typename T>
void apply_limits(query::Ceiling<T>& ceiling, const std::optional<T>& usual,
                  const std::optional<T>& cap) {
  if (!ceiling.given) ceiling.most = usual;
  if (cap) ceiling.most = std::min(ceiling.most.value_or(*cap), *cap);
}

/// Whether it only waits for new records, and scans none that are there already.
bool only_follows(const query::Search& search) {
  return search.follow && !search.has_start() && !search.recent && !search.cursor;
}

/// Compiling a script starts a worker. That comes before the script takes a slot, so that a mistake
/// in it makes no other read yield. The lock keeps such workers to one at a time.
Result<filter::CompiledFilter> compile(const filter::FilterSpec& spec) {
  static std::mutex one_worker;
  std::unique_lock lock(one_worker, std::defer_lock);
  if (spec.box && spec.box->mode == filter::FilterMode::Script) lock.lock();
  return filter::CompiledFilter::compile(spec);
}

class GuardedRead final : public scan::Sink {
 public:
  GuardedRead(ApiCall& call, const ServedCluster& cluster, const query::Search& search,
              const ReadPurpose& purpose, ReadOutput& output)
      : call_(call),
        cluster_(cluster),
        search_(search),
        purpose_(purpose),
        output_(output),
        access_(call, cluster, search_, purpose),
        disk_(call.shared().spooled) {}

  Result<ReadEnding> run() {
    call_.entry().cluster = cluster_.place.cluster;
    call_.entry().details.merge(audit_details(search_, purpose_.picks));
    auto summary = admit().and_then([this] { return scan(); });
    // The script's slot is free before the wait for a client that has stalled.
    request_.admission.reset();
    if (pending_.valid()) std::ignore = pending_.get();
    if (!summary) {
      access_.blame_refusals();
      // Only the first can be told from a piece of a filter that lost its quotes.
      auto& named = call_.entry().topics;
      const auto& asked = search_.topics;
      if (named.empty() && !asked.empty() && client::is_plain_pattern(asked.front()))
        named = {asked.front()};
      const Error error = for_client(summary.error());
      return call_.refuse(error, std::string(error.field(ErrorField::Member)));
    }

    if (summary->error) summary->error = for_client(*summary->error);
    if (!begun_ && !stopped_ && !summary->error) std::ignore = note(record_opened());
    if (stopped_ && stopped_->fault != Fault::Cancelled) {
      summary->stop = scan::Stop::Error;
      summary->error = stopped_;
      summary->failed_at.reset();
    }
    if (begun_) return close(*std::move(summary));
    access_.blame_refusals();
    return fail(summary->error.value_or(Error{Fault::Cancelled, "the client left"}));
  }

  std::unique_ptr<scan::Renderer> renderer() override { return output_.renderer(); }

  Result<> write(std::string_view rendered) override {
    // A read that yields stops at its next tick, which leaves it a cursor.
    if (pending_.valid()) yield();
    if (!goes_on()) return fail(Fault::Cancelled, "the read was stopped");
    if (!request_.admission) return note(output_.write(rendered, give_up_));
    return note(
        aside([this, copy = std::string(rendered)] { return output_.write(copy, give_up_); }));
  }

  bool tick(const scan::Progress& progress) override {
    caught_up_ = progress.caught_up;
    slot_->set_idle(caught_up_);
    if (slot_->asked_to_yield()) yield();
    if (call_.shared().stopping && !stopped_) stopped_ = call_.refuse(stopping()).error();
    if (!goes_on()) return false;
    const auto report = [this, progress] { return output_.tick(progress, give_up_); };
    return note(request_.admission ? aside(report) : report()).has_value();
  }

 private:
  /// Refuses all that can be refused without asking the cluster, and makes the request.
  Result<> admit() {
    SLUICE_TRY(admit_named());
    if (!call_.rights().allows_somewhere(access::Permission::Read, cluster_.place)) {
      return fail(Fault::Denied, "you do not have messages.read on this cluster");
    }
    SLUICE_TRY(search_.check());
    request_ = {.search = search_, .picks = purpose_.picks};
    const ServerSettings& settings = call_.setup().settings;
    if (!settings.index.empty())
      request_.index = index::Home::of(index_folder_in(settings.data_dir), cluster_.connection);
    if (!search_.isolation) request_.search.isolation = cluster_.connection.isolation;
    const ServerLimits& limits = settings.limits;
    const Ceilings usual = search_.follow || purpose_.exhaustive ? Ceilings() : limits.usual;
    const Ceilings cap = only_follows(search_) ? Ceilings() : limits.allow_up_to;
    apply_limits(request_.search.max_scan, usual.max_scan, cap.max_scan);
    apply_limits(request_.search.max_time, usual.max_time, cap.max_time);

    const auto need =
        purpose_.small || only_follows(search_) ? Slots::Need::Little : Slots::Need::Much;
    auto slot = call_.shared().slots.take(call_.caller().name, limits, need);
    if (!slot) return call_.refuse(slot.error());
    slot_ = *std::move(slot);
    request_.memory = slot_->memory();

    request_.filter = SLUICE_TRY(compile(search_.filter));
    if (request_.filter.script()) {
      auto admission = slot_->admit_script();
      if (!admission)
        return call_.refuse({.status = 503,
                             .code = "busy",
                             .detail = admission.error().message,
                             .retry_after = 1s});
      request_.admission = *std::move(admission);
    }
    request_.decoding = [this](const std::string& topic) {
      return access_.open(topic, request_.filter);
    };
    request_.claim_disk = [this](std::uint64_t bytes) { return claim_disk(bytes); };
    return output_.prepare(request_);
  }

  Result<> claim_disk(std::uint64_t bytes) {
    const std::uint64_t most = call_.setup().settings.limits.disk;
    if (disk_.grow(bytes, most)) return {};
    if (disk_.size() + bytes > most) {
      return fail(Fault::Limit,
                  "the result needs more than the {} that the server has for temporary files "
                  "(disk): narrow the range or the filter",
                  format_size(most));
    }
    return call_.refuse(
        {.status = 503,
         .code = "busy",
         .detail = formatted("other work fills the {} that the server has for temporary files "
                             "(disk): try again when that has ended",
                             format_size(most))});
  }

  /// A timeline goes on without a topic that is refused, as long as another is left.
  Result<> admit_named() {
    std::size_t left = search_.topics.size();
    for (const std::string& topic : search_.topics) {
      const auto admitted = is_glob(topic) ? Result<>() : access_.admit(topic);
      if (!admitted && (!search_.sort || admitted.error().fault != Fault::Denied || --left == 0))
        return admitted;
    }
    return {};
  }

  /// A failure of the temporary files is for the operator to mend, so only the log has its text.
  static Error for_client(const Error& error) {
    if (error.field(ErrorField::Code) != spill::Sorter::file_failed) return error;
    logging::error(error.message);
    return {Fault::Unavailable,
            "the server cannot keep this read's temporary files; its log has the cause"};
  }

  Result<scan::Summary> scan() {
    const auto source = access_.guard(SLUICE_TRY(client::open_source(cluster_.connection)));
    return scan::read(request_, *source, *this);
  }

  void yield() {
    if (stopped_) return;
    stopped_ =
        call_
            .refuse(
                {.status = 503,
                 .code = "yielded",
                 .detail = "the script was idle, so it gave its slot up to one that was waiting"})
            .error();
  }

  /// Keeps the first reason to stop.
  Result<> note(Result<> result) {
    if (result || stopped_) return result;
    const auto lost = call_.shared().stopping ? stopping() : access_.lost();
    stopped_ = lost ? call_.refuse(*lost).error() : result.error();
    return result;
  }

  /// A write under way gets a moment to finish, so that its client can still be told the reason.
  bool gives_up() {
    if (call_.exchange().client_left()) return true;
    if (!give_up_at_ && (call_.shared().stopping || access_.lost()))
      give_up_at_ = Clock::now() + grace_time;
    return give_up_at_ && Clock::now() >= *give_up_at_;
  }

  bool goes_on() {
    if (!stopped_ && (access_.lost() || call_.exchange().client_left()))
      std::ignore = note(fail(Fault::Cancelled, "the client left"));
    return !stopped_ && note(record_opened());
  }

  /// Nothing of a topic goes out before the trail has it. One that a follower finds later gets an
  /// entry of its own.
  Result<> record_opened() {
    SLUICE_TRY(record_refusals());
    const std::vector<OpenedTopic> opened = access_.take_opened();
    if (begun_ && opened.empty()) return {};
    const SetupPtr setup = call_.shared().setup.load();
    for (const auto& [topic, decoding] : opened) {
      if (decoding.masking) {
        for (const mask::MaskPtr& mask : decoding.masking->masks) masks_.insert(mask->name);
      } else if (!setup->masks_on(cluster_.place, topic).empty()) {
        unmasked_ = true;
      }
    }
    json::Object& details = call_.entry().details;
    const json::Object before = details;
    add_masks(details);
    // A cursor names its topics, and an auditor may be allowed only some of several.
    if (search_.cursor && search_.cursor->topics.size() == 1)
      details.add("cursor", encode_cursor(*search_.cursor));
    const auto recorded = call_.record_start();
    details = before;
    if (!recorded || std::exchange(begun_, true)) return recorded;
    return output_.begin(opened, give_up_);
  }

  Result<> record_refusals() {
    for (const access::AuditEntry& entry : access_.take_refusals()) SLUICE_TRY(call_.record(entry));
    return {};
  }

  void add_masks(json::Object& details) const {
    details.add("unmasked", unmasked_).add("masks", masks_);
  }

  /// Runs a script's wait for its client on another thread. If its slot is asked for meanwhile, the
  /// wait is left pending and the read ends, so that the client still gets every record and then
  /// the reason.
  Result<> aside(std::function<Result<>()> send) {
    pending_ = std::async(std::launch::async, std::move(send));
    const auto began = Clock::now();
    while (pending_.wait_for(50ms) != std::future_status::ready) {
      if (Clock::now() - began > stall_time) slot_->set_idle(true);
      if (slot_->asked_to_yield()) return {};
    }
    slot_->set_idle(caught_up_);
    return pending_.get();
  }

  ReadEnding close(scan::Summary summary) {
    const auto fail_with = [&](const Result<>& result) {
      if (result || summary.error) return;
      summary.stop = scan::Stop::Error;
      summary.error = result.error();
    };
    fail_with(record_refusals());
    fail_with(output_.settle(summary));
    const scan::ReadCounts& tally = summary.tally;
    json::Object& details = call_.entry().details;
    add_masks(details);
    details.add("scanned", tally.scanned)
        .add("matched", tally.matched)
        .add("stop", name_of(summary.stop))
        .add_if("groups", summary.groups);
    if (tally.skipped > 0) details.add("skipped", tally.skipped);
    // Not their names: one that does not exist may be a piece of a filter that lost its quotes.
    if (!summary.failed_topics.empty()) details.add("failedTopics", summary.failed_topics.size());
    fail_with(call_.record_end(summary.error));
    call_.shared().metrics.count_read(cluster_.place.cluster, name_of(summary.stop), tally.scanned,
                                      tally.matched);

    return {.summary = summary,
            .problem = summary.error.transform(
                [this](const Error& error) { return call_.problem_of(error); }),
            .thorough = summary.thorough(request_.looks_inside(), search_.key.has_value())};
  }

  ApiCall& call_;
  const ServedCluster& cluster_;
  const query::Search& search_;
  const ReadPurpose& purpose_;
  ReadOutput& output_;
  ReadAccess access_;
  DiskClaim disk_;
  const http::GiveUp give_up_ = [this] { return gives_up(); };
  std::optional<Clock::time_point> give_up_at_;

  std::unique_ptr<Slots::Slot> slot_;
  /// It holds the slot's admission, so it ends before the slot does.
  scan::ReadRequest request_;
  std::future<Result<>> pending_;
  /// Why the read was stopped from here. `Fault::Cancelled` when the client left.
  std::optional<Error> stopped_;
  bool begun_ = false;
  bool caught_up_ = false;
  /// The caller's permission lifted a mask.
  bool unmasked_ = false;
  std::set<std::string> masks_;
};

}  // namespace

Result<ReadEnding> guarded_read(ApiCall& call, const ServedCluster& cluster,
                                const query::Search& search, const ReadPurpose& purpose,
                                ReadOutput& output) {
  return GuardedRead(call, cluster, search, purpose, output).run();
}

}  // namespace sluice::server
