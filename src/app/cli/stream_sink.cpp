#include "app/cli/stream_sink.h"

#include <utility>

#include "app/cli/signals.h"
#include "app/cli/terminal.h"
#include "base/core/units.h"

namespace sluice::cli {
namespace {

std::string describe(const scan::Progress& progress, bool with_rate) {
  std::string line = progress.share ? ProgressLine::bar(*progress.share) : "following";
  const scan::ReadCounts& tally = progress.tally;
  line += formatted("  {} scanned  {} matched", format_count(tally.scanned),
                    format_count(tally.matched));
  if (!with_rate) return line;
  const auto rate = static_cast<std::uint64_t>(static_cast<double>(tally.bytes) / progress.seconds);
  return line + formatted("  {}/s", format_size(rate));
}

}  // namespace

StreamSink::StreamSink(output::OutputFormat form)
    : form_(std::move(form)), shares_screen_(bar_.is_shown() && is_terminal(StandardStream::Out)) {}

std::unique_ptr<scan::Renderer> StreamSink::renderer() {
  return form_.renderer ? form_.renderer() : nullptr;
}

Result<> StreamSink::write(std::string_view rendered) {
  // A program at the end of a pipe may print to the same screen.
  bar_.clear();
  mid_line_ = shares_screen_ && !rendered.ends_with('\n');
  SLUICE_TRY(write_all(StandardStream::Out, std::exchange(form_.heading, {})));
  return write_all(StandardStream::Out, rendered);
}

bool StreamSink::tick(const scan::Progress& progress) {
  if (!std::exchange(began_, true)) catch_signals();
  if (!mid_line_ && bar_.is_due(progress.seconds))
    bar_.draw(describe(progress, shows_rate_), progress.seconds);
  return caught_signal() == 0 && !reader_left(StandardStream::Out);
}

Result<> StreamSink::finish() {
  bar_.clear();
  if (mid_line_) std::ignore = write_all(StandardStream::Err, "\n");
  return write_all(StandardStream::Out, form_.heading_when_empty ? form_.heading : "");
}

}  // namespace sluice::cli
