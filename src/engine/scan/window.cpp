#include "engine/scan/window.h"

namespace sluice::scan {

namespace {

/// The first of the newest traces that fit `most_bytes` with their output, and at least one; and
/// the length of that output.
auto newest_within(const std::vector<RecordTrace>& traces, std::size_t most_bytes) {
  auto kept = traces.end() - 1;
  std::size_t text = kept->rendered;
  for (std::size_t size = sizeof(RecordTrace) + text; kept != traces.begin(); --kept) {
    size += sizeof(RecordTrace) + kept[-1].rendered;
    if (size > most_bytes) break;
    text += kept[-1].rendered;
  }
  return std::pair(kept, text);
}

}  // namespace

void Window::append(const TaskResult& result) {
  // Keeping half leaves room to append for a while before the next copy.
  const auto keep_newest = [this](const std::vector<RecordTrace>& traces,
                                  const std::string& rendered) {
    const auto [kept, text] = newest_within(traces, most_bytes_ / 2);
    from_ = kept->offset;
    traces_ = std::vector(kept, traces.end());
    rendered.substr(rendered.size() - text).swap(rendered_);
  };
  // The output of a large batch is not copied only to be forgotten.
  if (result.rendered.size() > most_bytes_ && result.traces.size() > 1)
    return keep_newest(result.traces, result.rendered);

  traces_.insert(traces_.end(), result.traces.begin(), result.traces.end());
  rendered_ += result.rendered;
  if (bytes() > most_bytes_ && traces_.size() > 1) keep_newest(traces_, rendered_);
}

void Window::restart_at(Offset from) { *this = Window(from, most_bytes_); }

}  // namespace sluice::scan
