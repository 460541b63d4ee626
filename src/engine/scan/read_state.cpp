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
  if (request.max_scan) quota.scanned = *request.max_scan - summary.tally.scanned;
  if (request.limit && !plan.course.follow) quota.matched = *request.limit - summary.tally.matched;
  return quota;
}

std::optional<Stop> ReadState::check(bool delivered) {
  const auto now = Clock::now();
  if (now < next_check_) return std::nullopt;
  next_check_ = now + check_interval;

  const auto is_behind = [](const PlannedPartition& part) {
    return part.range.from < std::min(part.end, part.range.to);
  };
  caught_up_ = caught_up_ || (plan.course.follow && std::ranges::none_of(plan.parts, is_behind));
  Progress progress{.tally = summary.tally,
                    .seconds = seconds(),
                    .caught_up = caught_up_,
                    .masked = masked(),
                    .fallback_note = remarks.fallback.get(),
                    .partial_note = remarks.partial.get(),
                    .lost = summary.lost,
                    .held_back = plan.held_back,
                    .passed = passing.passed(plan),
                    .unsearched = unsearched()};
  if (!plan.course.follow && offsets_at_start_ > 0)
    progress.share = 1 - offsets_left() / offsets_at_start_;
  if (delivered && !request.group) progress.cursor = cursor_of(plan);
  if (!sink.tick(progress)) return Stop::Cancelled;
  if (request.max_time && now - began_ >= *request.max_time) return Stop::TimeCeiling;
  return std::nullopt;
}

Result<> ReadState::deliver(std::string_view rendered) {
  if (rendered.empty()) return {};
  auto written = sink.write(rendered);
  sink_failed_ = sink_failed_ || !written;
  // The write may have waited, and the user may have asked to stop meanwhile.
  next_check_ = {};
  return written;
}

Summary ReadState::finish(const Result<Stop>& stop) && {
  summary.seconds = seconds();
  summary.fallback_note = remarks.fallback.get();
  summary.partial_note = remarks.partial.get();
  summary.held_back = plan.held_back;
  summary.passed = passing.passed(plan);
  summary.unsearched = unsearched();
  summary.masked = masked();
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

bool ReadState::masked() const {
  return std::ranges::any_of(plan.subjects, [](const PlannedTopic& subject) {
    return subject.decoding.masking != nullptr;
  });
}

std::vector<Unsearched> ReadState::unsearched() const {
  const FormatInspector inspector(request);
  std::vector<Unsearched> found;
  for (const PlannedTopic& subject : plan.subjects) {
    if (const auto counts = formats.find(&subject); counts != formats.end())
      inspector.report(subject.topic.name, counts->second, found);
  }
  return found;
}

double ReadState::offsets_left() const {
  double left = 0;
  for (const PlannedPartition& part : plan.parts) {
    if (!part.range.empty()) left += static_cast<double>(part.range.to - part.range.from);
  }
  return left;
}

double ReadState::seconds() const {
  return std::chrono::duration<double>(Clock::now() - began_).count();
}

}  // namespace sluice::scan
