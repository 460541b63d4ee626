#include "scan/window.h"

namespace sluice::scan {

void Window::append(const Outcome& outcome) {
  traces_.insert(traces_.end(), outcome.traces.begin(), outcome.traces.end());
  rendered_ += outcome.rendered;
  if (bytes() <= most_bytes_ || traces_.size() < 2) return;

  // Keeping half leaves room to append for a while before the next copy.
  auto kept = traces_.end() - 1;
  std::size_t text = kept->rendered;
  for (std::size_t size = sizeof(Trace) + text; kept != traces_.begin(); --kept) {
    size += sizeof(Trace) + kept[-1].rendered;
    if (size > most_bytes_ / 2) break;
    text += kept[-1].rendered;
  }
  from_ = kept->offset;
  traces_ = std::vector(kept, traces_.end());
  rendered_.erase(0, rendered_.size() - text);
  rendered_.shrink_to_fit();
}

void Window::restart_at(Offset from) { *this = Window(from, most_bytes_); }

}  // namespace sluice::scan
