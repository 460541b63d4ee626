#include "app/cli/stream_sink.h"

#include <algorithm>
#include <utility>

#include "app/cli/signals.h"
#include "app/cli/terminal.h"
#include "base/core/units.h"
#include "base/text/printable.h"

namespace sluice::cli {
namespace {

constexpr double bar_interval = 0.2;
constexpr std::string_view erase_line = "\r\x1b[K";

std::string describe(const scan::Progress& progress, bool with_rate) {
  std::string line = "following";
  if (progress.share) {
    constexpr std::size_t width = 20;
    const double share = std::clamp(*progress.share, 0.0, 1.0);
    const std::string done(static_cast<std::size_t>(share * width), '=');
    line = formatted("[{:{}}] {:3}%", done, width, static_cast<int>(share * 100));
  }
  const scan::ReadCounts& tally = progress.tally;
  line += formatted("  {} scanned  {} matched", format_count(tally.scanned),
                    format_count(tally.matched));
  if (!with_rate) return line;
  const auto rate = static_cast<std::uint64_t>(static_cast<double>(tally.bytes) / progress.seconds);
  return line + formatted("  {}/s", format_size(rate));
}

}  // namespace

StreamSink::StreamSink(output::OutputFormat form)
    : form_(std::move(form)),
      shows_bar_(is_terminal(StandardStream::Err)),
      shares_screen_(shows_bar_ && is_terminal(StandardStream::Out)) {}

std::unique_ptr<scan::Renderer> StreamSink::renderer() {
  return form_.renderer ? form_.renderer() : nullptr;
}

Result<> StreamSink::write(std::string_view rendered) {
  // A program at the end of a pipe may print to the same screen.
  clear_bar();
  mid_line_ = shares_screen_ && !rendered.ends_with('\n');
  SLUICE_TRY(write_all(StandardStream::Out, std::exchange(form_.heading, {})));
  return write_all(StandardStream::Out, rendered);
}

bool StreamSink::tick(const scan::Progress& progress) {
  if (!std::exchange(began_, true)) catch_signals();
  if (shows_bar_ && !mid_line_ && progress.seconds >= next_bar_) {
    next_bar_ = progress.seconds + bar_interval;
    // A line that wraps could not be erased.
    const std::size_t width = terminal_width(StandardStream::Err);
    const std::string line = describe(progress, shows_rate_);
    bar_visible_ =
        write_all(StandardStream::Err,
                  formatted("{}{}", erase_line, text::fit_width(line, width > 1 ? width - 1 : 79)))
            .has_value();
  }
  return caught_signal() == 0 && !reader_left(StandardStream::Out);
}

Result<> StreamSink::finish() {
  clear_bar();
  if (mid_line_) std::ignore = write_all(StandardStream::Err, "\n");
  return write_all(StandardStream::Out, form_.heading_when_empty ? form_.heading : "");
}

void StreamSink::clear_bar() {
  if (std::exchange(bar_visible_, false)) std::ignore = write_all(StandardStream::Err, erase_line);
}

}  // namespace sluice::cli
