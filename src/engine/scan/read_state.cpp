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
      began_(began),
      offsets_at_start_(offsets_left()) {}

Quota ReadState::quota() const {
  Quota quota;
  if (request.search.max_scan.most)
    quota.scanned = *request.search.max_scan.most - summary.tally.scanned;
  if (request.search.limit && !plan.settings.follow)
    quota.matched = *request.search.limit - summary.tally.matched;
  return quota;
}

std::optional<Stop> ReadState::check(bool delivered) {
  const auto now = Clock::now();
  if (now < next_check_) return std::nullopt;
  next_check_ = now + check_interval;

  const auto is_behind = [](const PlannedPartition& part) {
    return part.range.from < std::min(part.end, part.range.to);
  };
  caught_up_ = caught_up_ || (plan.settings.follow && std::ranges::none_of(plan.parts, is_behind));
  update_findings();
  Progress progress{summary, {}, caught_up_};
  if (!plan.settings.follow && offsets_at_start_ > 0)
    progress.share = 1 - offsets_left() / offsets_at_start_;
  if (delivered && !request.group) progress.cursor = cursor_of(plan);
  if (!sink.tick(progress)) return Stop::Cancelled;
  if (request.search.max_time.most && now - began_ >= *request.search.max_time.most)
    return Stop::TimeCeiling;
  return std::nullopt;
}

Result<> ReadState::deliver(std::string_view rendered, PartialResult* folded) {
  if (rendered.empty() && folded == nullptr) return {};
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
  if (summary.stop != Stop::End && !request.group && !sink_failed_)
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
  const FormatInspector inspector(request);
  for (const PlannedTopic& topic : plan.topics) {
    summary.masked = summary.masked || topic.decoding.masking;
    if (const auto counts = formats.find(&topic); counts != formats.end())
      inspector.report(topic.metadata.name, counts->second, summary.unsearched);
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
