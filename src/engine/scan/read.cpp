#include "engine/scan/read.h"

#include <algorithm>

#include "base/core/cores.h"
#include "base/core/exhaustion.h"
#include "engine/scan/forward.h"
#include "engine/scan/newest.h"
#include "engine/scan/read_state.h"
#include "engine/script/admission.h"

namespace sluice::scan {
namespace {

Result<> check(const ReadRequest& request) {
  const bool newest = request.newest || request.recent;
  const auto* const start_time = std::get_if<StartTime>(&request.start);
  const auto* const start_offset = std::get_if<StartOffset>(&request.start);
  const std::pair<bool, std::string_view> rules[] = {
      {request.topics.empty() && !request.cursor, "name a topic to read"},
      {newest && request.follow, "a read cannot both go newest first and follow"},
      {newest && request.lateness, "lateness applies only to a read that goes forward"},
      {request.lateness && !request.to_time && !request.cursor, "lateness needs an end time"},
      {request.key_partition && !request.key, "reading only the key's partition needs a key"},
      {request.key_partition && !request.partitions.empty(),
       "choose either partitions or the key's partition"},
      {request.group && (newest || request.cursor || request.lateness || request.key_partition ||
                         !request.partitions.empty()),
       "a group reads whole topics forward from its own position: it takes no partitions, cursor, "
       "lateness or newest-first order"},
      {start_time != nullptr && request.to_time && start_time->time > *request.to_time,
       "the start time is after the end time"},
      {start_offset != nullptr && request.to_offset && start_offset->offset > *request.to_offset,
       "the start offset is after the end offset"},
  };
  for (const auto& [broken, message] : rules) {
    if (broken) return fail(Fault::Invalid, "{}", message);
  }
  return {};
}

template <typename T>
bool unsupported(const Result<T>& result) {
  return !result && result.error().fault == Fault::Unsupported;
}

Result<Stop> read_on(ReadState& run, client::Source& source) try {
  return run.plan.course.newest ? read_newest(run, source) : read_forward(run, source);
} catch (...) {
  run.lose_place();
  return fail(current_failure());
}

}  // namespace

Result<Summary> read(const ReadRequest& request, client::Source& source, Sink& sink,
                     const SourceOpener& fallback) {
  const auto began = Clock::now();
  SLUICE_TRY(check(request));
  auto plan = make_plan(request, source);
  if (unsupported(plan) && fallback) {
    auto summary = read(request, *SLUICE_TRY(fallback()), sink);
    if (summary) summary->fell_back = true;
    return summary;
  }

  if (!plan) return fail(std::move(plan).error());
  unsigned threads = request.workers > 0 ? request.workers : usable_cores();
  std::shared_ptr<const script::Admission> admission = request.admission;
  if (request.filter.script()) {
    if (!admission)
      admission = std::make_shared<const script::Admission>(SLUICE_TRY(script::Admission::ask()));
    // Memory may not allow a script one worker for each core.
    threads = std::min(threads, admission->workers());
  }
  ReadState run(request, *std::move(plan), Budget::of(request.memory, threads), sink, began);
  auto stop = read_on(run, source);
  if (unsupported(stop) && fallback) {
    run.summary.fell_back = true;
    run.summary.failed_at.reset();
    stop = fallback().and_then([&](const auto& other) { return read_on(run, *other); });
  }
  // Producers that are not Java's put a key elsewhere, so one partition cannot show that it is
  // absent.
  if (request.key_partition && stop == Stop::End && run.summary.tally.matched == 0 &&
      !request.cursor && !request.recent && !request.follow) {
    stop = add_other_partitions(run.plan, request, source).and_then([&] {
      run.restart_share();
      return read_on(run, source);
    });
  }
  return std::move(run).finish(stop);
}

}  // namespace sluice::scan
