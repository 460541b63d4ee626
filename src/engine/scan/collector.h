#pragma once

#include <memory>
#include <string_view>

#include "engine/scan/sink.h"
#include "engine/scan/summary.h"
#include "sluice/result.h"

namespace sluice::scan {

class ReadState;

/// Takes a read's matches in the place of its sink, when nothing can be shown until the scan has
/// ended. Only the thread that runs the read calls it.
class Collector {
 public:
  virtual ~Collector() = default;

  /// As `Sink::renderer`, but never null.
  virtual std::unique_ptr<Renderer> renderer() = 0;

  /// Takes matches: `folded` if the renderer folds, and else `rendered`.
  virtual Result<> take(std::string_view rendered, PartialResult* folded) = 0;

  /// Gives the sink what came of a scan that ended for this reason, and says how the read ends.
  virtual Result<Stop> release(Result<Stop> stop) = 0;
};

/// For a search that summarises. Its sink has to have a renderer.
Result<std::unique_ptr<Collector>> collect_summary(ReadState& state);

/// For a search that sorts by time, or starts to follow with the newest records. Null if the sink
/// only counts.
std::unique_ptr<Collector> collect_timeline(ReadState& state);

}  // namespace sluice::scan
