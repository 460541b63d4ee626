#include "app/cli/progress_line.h"

#include <algorithm>
#include <utility>

#include "app/cli/terminal.h"
#include "base/text/printable.h"

namespace sluice::cli {
namespace {

constexpr double draw_interval = 0.2;
constexpr std::string_view erase_line = "\r\x1b[K";

}  // namespace

std::string ProgressLine::bar(double share) {
  constexpr std::size_t width = 20;
  share = std::clamp(share, 0.0, 1.0);
  const std::string done(static_cast<std::size_t>(share * width), '=');
  return formatted("[{:{}}] {:3}%", done, width, static_cast<int>(share * 100));
}

ProgressLine::ProgressLine() : shown_(is_terminal(StandardStream::Err)) {}

void ProgressLine::draw(std::string_view line, double seconds) {
  next_ = seconds + draw_interval;
  // A line that wraps could not be erased.
  const std::size_t width = terminal_width(StandardStream::Err);
  const auto fitted = text::fit_width(line, width > 1 ? width - 1 : 79);
  visible_ = write_all(StandardStream::Err, formatted("{}{}", erase_line, fitted)).has_value();
}

void ProgressLine::clear() {
  if (std::exchange(visible_, false)) std::ignore = write_all(StandardStream::Err, erase_line);
}

}  // namespace sluice::cli
