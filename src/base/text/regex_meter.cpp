#include "base/text/regex_meter.h"

#include <algorithm>

namespace sluice::text {

std::vector<RegexMeter::Stop> RegexMeter::stops_of(const RegexShape& shape,
                                                   std::size_t pattern_size) {
  std::vector<Stop> stops(pattern_size + 1);
  for (const RegexItem& item : shape.items) {
    Stop& stop = stops[item.span.begin];
    stop.is_reference = item.kind == RegexItem::Kind::Reference;
    if (item.kind != RegexItem::Kind::Close) {
      stop.hidden_repeats = std::max<std::size_t>(item.min, 1);
    }
  }
  for (std::size_t run = 0; run < shape.runs.size(); ++run) {
    stops[shape.items[shape.runs[run]].span.begin].starts_run = run;
    stops[shape.items[shape.runs[run] + 1].span.begin].ends_run = run;
  }
  return stops;
}

void RegexMeter::start(std::size_t runs, Span text, std::uint64_t allowance) {
  tried_.assign(runs, Span());
  position_ = text.begin;
  text_end_ = text.end;
  spent_ = 0;
  allowance_ = allowance;
}

RegexMeter::Verdict RegexMeter::arrive(const Stop& stop, std::size_t position,
                                       std::size_t repeat_size, std::uint64_t overhead) {
  const std::size_t moved = std::max(position, position_) - std::min(position, position_);
  const std::size_t hidden = std::min(stop.hidden_repeats * repeat_size, text_end_ - position);
  position_ = position;
  spent_ += step_cost + overhead + moved + hidden;
  if (spent_ > allowance_) return Verdict::OverBudget;

  if (stop.ends_run) {
    Span& tried = tried_[*stop.ends_run];
    tried.end = std::max(tried.end, position + 1);
  }
  if (stop.starts_run) {
    // The run is in no loop, so the engine only comes back to it when its last try has failed.
    Span& tried = tried_[*stop.starts_run];
    if (position >= tried.begin && position < tried.end) return Verdict::Backtrack;
    tried = {.begin = position, .end = position + 1};
  }
  return Verdict::Try;
}

}  // namespace sluice::text
