#include "server/api/writing.h"

#include <algorithm>

#include "base/core/units.h"
#include "base/logging/log.h"
#include "kafka/connect/open.h"
#include "server/api/recent_formats.h"
#include "server/api/state.h"

namespace sluice::server {
namespace {

using access::Permission;

constexpr std::chrono::milliseconds question_interval{100};
/// What unanswered records may always take, even with no slot of their own.
constexpr std::size_t least_memory = mib;

Result<> check_subject(const ApiCall& call, const ServedCluster& cluster,
                       const std::string& subject) {
  bool allowed = may_see(call, cluster, subject);
  if (allowed && cluster.registry) {
    // A registry answers for an alias with the subject behind it.
    const auto schema = SLUICE_TRY(cluster.registry->by_subject(subject, std::nullopt));
    allowed = !schema || may_see(call, cluster, schema->subject);
  }
  if (allowed) return {};
  return fail(Fault::Denied,
              "a topic's own subject takes messages.read or messages.write on that topic");
}

json::Object counts_of(const produce::WriteOutcome& outcome) {
  json::Object counts;
  counts.add("taken", outcome.taken).add("sent", outcome.deliveries.acknowledged);
  return counts.add("inDoubt", outcome.deliveries.in_doubt);
}

}  // namespace

GuardedWrite::GuardedWrite(ApiCall& call, const ServedCluster& cluster, std::string topic)
    : call_(call), cluster_(cluster), topic_(std::move(topic)), disk_(call.shared().spooled) {}

Result<std::unique_ptr<GuardedWrite>> GuardedWrite::admit(ApiCall& call,
                                                          const ServedCluster& cluster,
                                                          const std::string& topic) {
  SLUICE_TRY(call.require(Permission::Write, cluster, topic));
  if (is_audit_topic(call.setup(), cluster, topic))
    return fail(Fault::Denied, "topic {} holds the audit trail, so only the server writes to it",
                topic);
  return std::unique_ptr<GuardedWrite>(new GuardedWrite(call, cluster, topic));
}

Result<> GuardedWrite::take_slot() {
  auto slot = call_.shared().slots.take(call_.caller().name, call_.setup().settings.limits,
                                        Slots::Need::Little);
  if (!slot) return call_.refuse(slot.error());
  slot_ = *std::move(slot);
  return {};
}

Result<produce::WriteRequest> GuardedWrite::request(const produce::WriteOptions& options,
                                                    produce::Wording wording) {
  auto made = options.request(wording);
  if (!made) return call_.refuse(made.error().error, made.error().member);
  SLUICE_TRY(add_formats(*made, options));
  call_.entry().details.add("input", options.typed() ? "typed" : options.input.value_or("lines"));
  call_.entry().details.add("dryRun", options.dry_run);
  if (options.force) call_.entry().details.add("force", true);
  return *std::move(made);
}

Result<produce::WriteRequest> GuardedWrite::request(produce::StreamedRecords records) {
  produce::WriteRequest made{
      .topic = topic_, .records = std::move(records), .wording = produce::Wording::Members};
  SLUICE_TRY(add_formats(made, {.sending = {.topic = topic_}}));
  return made;
}

Result<produce::EncoderSettings> GuardedWrite::encoder_settings(
    const produce::WriteRequest& request, const produce::WriteOptions& options, serde::Side side) {
  const bool keys = side == serde::Side::Key;
  const std::string name(produce::side_name(side));
  const bool by_flag = request.wording == produce::Wording::Flags;
  serde::SerdeChoice choice = options.choice(side);
  const std::string member = name + (choice.subject ? "Subject" : "Serde");
  choice.origin =
      by_flag ? formatted("--{}-{}", name, choice.subject ? "subject" : "serde") : member;

  if (choice.subject) {
    if (const auto allowed = check_subject(call_, cluster_, *choice.subject); !allowed)
      return call_.refuse(allowed.error().within(choice.origin), member);
  }
  if (!cluster_.registry && (choice.subject || choice.serde == "registry"))
    return call_.refuse(
        Error{Fault::Invalid, "this cluster has no Schema Registry"}.within(choice.origin), member);
  const auto catalog = keys ? cluster_.catalog.with(choice, {}) : cluster_.catalog.with({}, choice);
  if (!catalog) return call_.refuse(catalog.error(), member);

  produce::EncoderSettings made = options.encoder_settings(
      *catalog, side, {by_flag ? "" : name + "Subject", request.format_sources.visible});
  made.serde = [this, member, find = std::move(made.serde)] {
    auto found = find();
    if (!found) failed_choice_ = member;
    return found;
  };
  return made;
}

Result<> GuardedWrite::add_formats(produce::WriteRequest& request,
                                   const produce::WriteOptions& options) {
  produce::TopicFormatSources& sources = request.format_sources;
  sources.registry = cluster_.registry;
  sources.visible = [this](const std::string& subject) {
    return may_see(call_, cluster_, subject);
  };
  request.keys = SLUICE_TRY(encoder_settings(request, options, serde::Side::Key));
  request.values = SLUICE_TRY(encoder_settings(request, options, serde::Side::Value));
  if (!call_.rights().allows(Permission::Read, cluster_.place, topic_)) return {};
  sources.recent = [this] {
    return sample_recent(
        cluster_.connection, topic_, [this] { return !goes_on(); },
        std::max(slot_ ? slot_->memory() : 0, least_memory));
  };
  return {};
}

Result<> GuardedWrite::open(client::ProducerOptions options) {
  if (const auto checked = client::check_compression(options); !checked)
    return call_.refuse(checked.error(), "compression");
  options.topic = topic_;
  options.memory = std::clamp(slot_ ? slot_->memory() : 0, least_memory, options.memory);
  producer_ = SLUICE_TRY(client::open_producer(cluster_.connection, options));
  return {};
}

Result<> GuardedWrite::ask() {
  if (call_.exchange().client_left()) return fail(Fault::Cancelled, "the client left");
  SLUICE_TRY(call_.still_allowed(Permission::Write, cluster_, topic_));
  if (is_audit_topic(*call_.shared().setup.load(), cluster_, topic_))
    return call_.refuse(revoked("the topic now holds the audit trail"));
  return condition_ ? condition_() : Result<>();
}

Result<> GuardedWrite::goes_on() {
  if (state_ && Clock::now() >= next_question_) {
    state_ = ask();
    next_question_ = Clock::now() + question_interval;
  }
  return state_;
}

produce::WriteOutcome GuardedWrite::run(const produce::WriteRequest& request,
                                        produce::WriteObserver observer) {
  observer.cancelled = [this] { return !goes_on(); };
  observer.checked = [this, record = std::move(observer.checked)] {
    next_question_ = {};
    return goes_on().and_then(record);
  };
  observer.keep = [this](spill::Spool& spool, Bytes bytes) { return keep(spool, bytes); };
  produce::WriteOutcome outcome = produce::write(request, *producer_, observer);
  producer_.reset();
  using Doubt = produce::RefusedPart::Doubt;
  if (outcome.error && outcome.culprit && outcome.culprit->doubt != Doubt::None) {
    const bool mismatch = outcome.culprit->doubt == Doubt::Mismatch;
    const auto& remedy = mismatch ? produce::force_option : produce::keep_timestamps_option;
    outcome.error = call_
                        .refuse({.status = 409,
                                 .code = mismatch ? "mismatch" : "expired",
                                 .detail = outcome.error->message,
                                 .remedy = std::string(remedy.member)})
                        .error();
  }
  if (outcome.error && outcome.error->fault == Fault::Cancelled && !state_)
    outcome.error = state_.error();
  call_.entry().details.merge(counts_of(outcome));
  call_.shared().metrics.count_produced(cluster_.place.cluster, outcome.deliveries.acknowledged);
  return outcome;
}

Result<> GuardedWrite::keep(spill::Spool& spool, Bytes bytes) {
  const ServerLimits& limits = call_.setup().settings.limits;
  if (spool.size() + bytes.size() > limits.max_upload) {
    return call_.refuse(
        {.status = 413,
         .code = "too-large",
         .detail = formatted("the server checks at most {} of records before it sends them "
                             "(max_upload): send fewer at a time, or as a stream",
                             format_size(limits.max_upload))});
  }
  if (!disk_.grow(bytes.size(), limits.disk)) {
    return call_.refuse(
        {.status = 503,
         .code = "busy",
         .detail = formatted("the uploads and replays under way fill the {} that the server keeps "
                             "for them (disk): try again when one has ended",
                             format_size(limits.disk)),
         .retry_after = std::chrono::seconds(1)});
  }
  const auto kept = spool.append(bytes);
  if (kept) return {};
  logging::error(kept.error().message);
  return fail(Fault::Unavailable, "the server cannot keep a copy of the records: {}",
              spool.cause().message());
}

json::Object deliveries_json(const ApiCall& call, const produce::WriteOutcome& outcome) {
  json::Object object = counts_of(outcome);
  object.add_if("firstMissing", outcome.deliveries.first_missing);
  if (outcome.error) object.add("error", call.problem_of(*outcome.error).json());
  return object;
}

Result<> reply_written(ApiCall& call, const produce::WriteOutcome& outcome,
                       const std::vector<std::string>& warnings) {
  return call.reply(deliveries_json(call, outcome).add("warnings", warnings));
}

}  // namespace sluice::server
