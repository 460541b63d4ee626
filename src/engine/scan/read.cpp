#include "engine/scan/read.h"

#include <algorithm>

#include "base/core/cores.h"
#include "base/core/exhaustion.h"
#include "engine/scan/index_skips.h"
#include "engine/scan/latest.h"
#include "engine/scan/read_state.h"
#include "engine/script/admission.h"

namespace sluice::scan {
namespace {

Result<> check(const ReadRequest& request) {
  const query::Search& search = request.search;
  SLUICE_TRY(search.check());
  if (request.group && (search.newest || search.recent || search.cursor || search.lateness ||
                        search.key_partition || !search.partitions.empty())) {
    return fail(Fault::Invalid,
                "a group reads whole topics forward from its own position: it takes no "
                "partitions, cursor, lateness or newest-first order");
  }
  if (request.group && (search.summarises() || search.latest || search.sort)) {
    return fail(Fault::Invalid,
                "a group shares records out among its members, so none of them could summarise or "
                "sort them all, or tell which is the latest");
  }
  return {};
}

/// Runs `step`, and again if it met something that only the source's fallback supports.
template <typename Step>
auto with_fallback(client::Source& source, const Step& step) -> decltype(step()) {
  auto result = step();
  if (result || result.error().fault != Fault::Unsupported || !SLUICE_TRY(source.fall_back()))
    return result;
  return step();
}

/// Scans what is left of the plan.
Result<Stop> scan_rest(ReadState& state, client::Source& source) {
  return with_fallback(source, [&]() -> Result<Stop> {
    try {
      state.summary.failed_at.reset();
      state.failed_topic.reset();
      consult_indexes(state, source);
      if (state.request.search.latest) {
        if (auto stop = find_latest(state, source); stop != Stop::End) {
          if (stop) state.withhold_cursor();
          return stop;
        }
      }
      return state.plan.settings.newest ? read_newest(state, source) : read_forward(state, source);
    } catch (...) {
      state.lose_place();
      return fail(current_failure());
    }
  });
}

/// The same, but a timeline goes on without a topic that fails, as long as it has another.
Result<Stop> scan_readable(ReadState& state, client::Source& source) {
  ReadPlan& plan = state.plan;
  TopicFailures failures;
  std::vector<std::pair<PlannedPartition*, OffsetSpan>> set_aside;
  const auto has_failed = [&](const std::string& topic) {
    return std::ranges::contains(plan.failed_topics, topic, &FailedTopic::topic);
  };
  const auto is_another_good = [&](const PlannedTopic& planned) {
    return planned.metadata.name != state.failed_topic && !has_failed(planned.metadata.name);
  };
  Result<Stop> stop;
  for (;;) {
    for (PlannedPartition& part : plan.parts) {
      if (part.range.empty() || !has_failed(part.partition.topic)) continue;
      set_aside.emplace_back(&part, part.range);
      plan.settings.newest ? part.range.from = part.range.to : part.range.to = part.range.from;
    }
    stop = scan_rest(state, source);
    if (stop || !state.request.search.sort || !state.failed_topic ||
        std::ranges::none_of(plan.topics, is_another_good) || !failures.tolerates(stop.error()))
      break;
    plan.failed_topics.push_back({*state.failed_topic, stop.error().message});
  }
  // So that a cursor still has them.
  for (const auto& [part, range] : set_aside) part->range = range;
  return stop;
}

Result<Stop> scan_all(ReadState& state, client::Source& source) {
  auto stop = scan_readable(state, source);
  // Producers that are not Java's put a key elsewhere, so one partition cannot show it absent.
  const query::Search& search = state.request.search;
  if (!search.key_partition || stop != Stop::End || state.plan.settings.window || search.follow)
    return stop;
  SLUICE_TRY(add_other_partitions(state.plan, state.request, source));
  state.restart_share();
  return scan_readable(state, source);
}

/// Ends the collector's part, if there is one.
Result<Stop> release(ReadState& state, const Result<Stop>& scanned) try {
  if (!state.collector) return scanned;
  auto stop = state.collector->release(scanned);
  state.collector.reset();
  return stop;
} catch (...) {
  state.lose_place();
  return fail(current_failure());
}

/// Turns a read that has given the newest records around, to follow from where they ended.
Result<Stop> follow_on(ReadState& state, client::Source& source) {
  ReadPlan& plan = state.plan;
  plan.settings.newest = false;
  plan.settings.follow = true;
  plan.settings.window.reset();
  plan.held_back.clear();
  for (PlannedPartition& part : plan.parts)
    part.range = {std::max(part.range.from, part.end), wanted_end(state.request.search)};
  return scan_rest(state, source);
}

}  // namespace

Result<Summary> read(const ReadRequest& request, client::Source& source, Sink& sink) {
  const auto began = Clock::now();
  SLUICE_TRY(check(request));
  ReadPlan plan = SLUICE_TRY(with_fallback(source, [&] { return make_plan(request, source); }));

  unsigned threads = request.workers > 0 ? request.workers : usable_cores();
  std::shared_ptr<const script::Admission> admission = request.admission;
  if (request.filter.script()) {
    if (!admission)
      admission = std::make_shared<const script::Admission>(SLUICE_TRY(script::Admission::ask()));
    // Memory may not allow a script one worker for each core.
    threads = std::min(threads, admission->workers());
  }
  ReadState state(request, std::move(plan), Budget::of(request.memory, threads), sink, began);
  const query::Search& search = request.search;
  if (search.summarises()) state.collector = SLUICE_TRY(collect_summary(state));
  if (search.sort || search.tails()) state.collector = collect_timeline(state);
  auto stop = release(state, scan_all(state, source));
  if (search.tails()) {
    if (stop != Stop::End) state.withhold_cursor();
    if (stop == Stop::End) stop = follow_on(state, source);
  }
  state.summary.fetcher = source.name();
  return std::move(state).finish(stop);
}

}  // namespace sluice::scan
