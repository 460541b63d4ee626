#pragma once

#include "app/cli/progress_line.h"
#include "engine/output/form.h"
#include "engine/scan/sink.h"

namespace sluice::cli {

/// Prints a read's records on standard output and, on a terminal, its progress on standard error.
/// From the first tick on, SIGINT and SIGTERM cancel the read; a second one ends the process.
class StreamSink final : public scan::Sink {
 public:
  explicit StreamSink(output::OutputFormat form);

  std::unique_ptr<scan::Renderer> renderer() override;
  Result<> write(std::string_view rendered) override;
  bool tick(const scan::Progress& progress) override;

  /// Leaves the rate out of the progress bar, for a reader who is told no byte totals.
  void hide_rate() { shows_rate_ = false; }

  /// Takes the progress bar away, and prints a heading that is still due.
  Result<> finish();

 private:
  output::OutputFormat form_;
  ProgressLine bar_;
  const bool shares_screen_;
  bool shows_rate_ = true;
  bool began_ = false;
  /// Output stopped in the middle of a line, which the bar must not overwrite.
  bool mid_line_ = false;
};

}  // namespace sluice::cli
