#include "engine/scan/read.h"

#include <algorithm>

#include "base/core/cores.h"
#include "base/core/exhaustion.h"
#include "engine/scan/read_state.h"
#include "engine/script/admission.h"

namespace sluice::scan {
namespace {

Result<> check(const ReadRequest& request) {
  const query::Search& search = request.search;
  SLUICE_TRY(search.check());
  if (request.group && (search.goes_backwards() || search.cursor || search.lateness ||
                        search.key_partition || !search.partitions.empty())) {
    return fail(Fault::Invalid,
                "a group reads whole topics forward from its own position: it takes no "
                "partitions, cursor, lateness or newest-first order");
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

/// Delivers what is left of the plan.
Result<Stop> read_rest(ReadState& state, client::Source& source) {
  return with_fallback(source, [&]() -> Result<Stop> {
    try {
      state.summary.failed_at.reset();
      return state.plan.settings.newest ? read_newest(state, source) : read_forward(state, source);
    } catch (...) {
      state.lose_place();
      return fail(current_failure());
    }
  });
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
  auto stop = read_rest(state, source);

  // Producers that are not Java's put a key elsewhere, so one partition cannot show it absent.
  const query::Search& search = request.search;
  if (search.key_partition && stop == Stop::End && !state.plan.settings.window && !search.follow) {
    stop = add_other_partitions(state.plan, request, source).and_then([&] {
      state.restart_share();
      return read_rest(state, source);
    });
  }
  state.summary.fetcher = source.name();
  return std::move(state).finish(stop);
}

}  // namespace sluice::scan
