#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/scan/summary.h"
#include "sluice/result.h"

namespace sluice::record {
class RecordView;
}

namespace sluice::scan {

/// Turns matching records into output. Each worker thread has its own. A record may be rendered
/// and then never delivered, so rendering has no other effect.
class Renderer {
 public:
  virtual ~Renderer() = default;

  virtual Result<> render(record::RecordView& record, std::string& out) = 0;
};

struct Progress {
  ReadCounts tally;
  double seconds = 0;
  /// How much of the range is covered, from 0 to 1. Nothing while following.
  std::optional<double> share;
  /// It follows, and has delivered all that there was when it began.
  bool caught_up = false;
  // As for `Summary`, so far. A client that leaves never sees that.
  bool masked = false;
  std::string fallback_note;
  std::string partial_note;
  OffsetCounts lost;
  OffsetCounts held_back;
  std::vector<Passed> passed;
  std::vector<Unsearched> unsearched;
  /// Continues after all that the sink has been given. There is none while output is held back.
  std::optional<Cursor> cursor;
};

/// Where a read's results go. Only the thread that runs the read calls it.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Null when matches are only counted.
  virtual std::unique_ptr<Renderer> renderer() = 0;

  /// Takes whole rendered records, in order. They count as delivered once this returns, and the
  /// read waits until it does. `Fault::Cancelled` ends the read without an error.
  virtual Result<> write(std::string_view rendered) = 0;

  /// Called as the read begins, after each write, and about twenty times a second. False cancels
  /// the read.
  virtual bool tick(const Progress& progress) = 0;
};

}  // namespace sluice::scan
