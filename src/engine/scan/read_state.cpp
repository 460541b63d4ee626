#include "engine/scan/read_state.h"

#include <algorithm>

namespace sluice::scan {
namespace {

constexpr std::chrono::milliseconds check_interval(50);

}  // namespace

ReadState::ReadState(const ReadRequest& asked, ReadPlan planned, const Budget& given, Sink& output,
                     Clock::time_point began)
    : request(asked),
      plan(std::move(planned)),
      sink(output),
      budget(given),
      limit(asked.search.follow ? std::nullopt : asked.search.limit),
      began_(began),
      offsets_at_start_(offsets_left()) {}

Quota ReadState::quota() const {
  Quota quota;
  if (request.search.max_scan.most)
    quota.scanned = *request.search.max_scan.most - summary.tally.scanned;
  if (limit) quota.matched = *limit - summary.tally.matched;
  return quota;
}

std::optional<Stop> ReadState::check(bool delivered) {
  const auto now = Clock::now();
  if (now < next_check_) return std::nullopt;
  if (!tick(delivered)) return Stop::Cancelled;
  if (request.search.max_time.most && now - began_ >= *request.search.max_time.most)
    return Stop::TimeCeiling;
  return std::nullopt;
}

bool ReadState::tick(bool delivered) {
  next_check_ = Clock::now() + check_interval;
  const auto is_behind = [](const PlannedPartition& part) {
    return part.range.from < std::min(part.end, part.range.to);
  };
  caught_up_ = caught_up_ || (plan.settings.follow && std::ranges::none_of(plan.parts, is_behind));
  update_findings();
  Progress progress{summary, {}, caught_up_};
  if (!plan.settings.follow && offsets_at_start_ > 0)
    progress.share = 1 - offsets_left() / offsets_at_start_;
  if (request.search.latest && progress.share) progress.share = (1 + *progress.share) / 2;
  // A cursor for the first records of a follower would go on backwards.
  const bool tailing = request.search.follow && !plan.settings.follow;
  if (delivered && !request.group && !collector && !tailing) progress.cursor = cursor_of(plan);
  return sink.tick(progress);
}

bool ReadState::tick_first_pass(const Progress& first_pass) {
  update_findings();
  Progress progress{summary, first_pass.share.transform([](double share) { return share / 2; })};
  progress.tally.scanned = first_pass.tally.scanned;
  return sink.tick(progress);
}

Result<> ReadState::keep_in_touch() {
  if (Clock::now() < next_check_ || tick(/*delivered=*/false)) return {};
  return fail(Fault::Cancelled, "the read was stopped");
}

spill::Allowance ReadState::allowance() {
  return {budget.collecting, [this] { return keep_in_touch(); }, request.claim_disk};
}

Result<> ReadState::release(std::string_view rendered) {
  SLUICE_TRY(keep_in_touch());
  return rendered.empty() ? Result<>() : sink.write(rendered);
}

Result<> ReadState::deliver(std::string_view rendered, PartialResult* folded) {
  if (rendered.empty() && folded == nullptr) return {};
  if (collector) {
    auto taken = collector->take(rendered, folded);
    sink_failed_ = sink_failed_ || !taken;
    return taken;
  }
  auto written = folded != nullptr ? sink.merge(*folded) : sink.write(rendered);
  sink_failed_ = sink_failed_ || !written;
  // The write may have waited, and the user may have asked to stop meanwhile.
  next_check_ = {};
  return written;
}

Summary ReadState::finish(const Result<Stop>& stop) && {
  update_findings();
  if (stop) {
    summary.stop = *stop;
  } else if (stop.error().fault == Fault::Cancelled) {
    summary.stop = Stop::Cancelled;
  } else {
    summary.stop = Stop::Error;
    summary.error = stop.error();
  }
  if (!summary.error || sink_failed_) summary.failed_at.reset();
  // After a failed write nobody knows which records arrived.
  if (summary.stop != Stop::End && !request.group && !sink_failed_ && !withholds_cursor_)
    summary.cursor = cursor_of(plan);
  return std::move(summary);
}

void ReadState::update_findings() {
  summary.seconds = std::chrono::duration<double>(Clock::now() - began_).count();
  summary.fallback_note = notes.fallback.get();
  summary.partial_note = notes.partial.get();
  summary.held_back = plan.held_back;
  summary.passed = skipper.passed(plan);
  summary.unsearched.clear();
  summary.failed_topics = plan.failed_topics;
  for (const PlannedTopic& topic : plan.topics) {
    summary.masked = summary.masked || topic.decoding.masking;
    if (const auto counts = formats.find(&topic); counts != formats.end())
      inspector_.report(topic.metadata.name, counts->second, summary.unsearched);
  }
}

double ReadState::offsets_left() const {
  double left = 0;
  for (const PlannedPartition& part : plan.parts) {
    if (!part.range.empty()) left += static_cast<double>(part.range.to - part.range.from);
  }
  return left;
}

}  // namespace sluice::scan
