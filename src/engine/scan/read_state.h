#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string_view>

#include "engine/scan/budget.h"
#include "engine/scan/failure_skipper.h"
#include "engine/scan/plan.h"
#include "engine/scan/request.h"
#include "engine/scan/sink.h"
#include "engine/scan/summary.h"
#include "engine/scan/task.h"
#include "kafka/client/source.h"

namespace sluice::scan {

/// A read in progress: what is left, what was done, and whether it may go on. It lasts when the
/// read moves to another source. Only the thread that runs the read calls it.
class ReadState {
 public:
  ReadState(const ReadRequest& asked, ReadPlan planned, const Budget& given, Sink& output,
            Clock::time_point began);

  const ReadRequest& request;
  ReadPlan plan;
  Sink& sink;
  Summary summary;
  FailureSkipper skipper{request};
  /// The formats of each topic's scanned records.
  std::map<const PlannedTopic*, FormatCounts> formats;
  const Budget budget;
  /// The only member that workers write.
  DecodeNotes notes;

  /// What the limit and the scan ceiling still allow.
  [[nodiscard]] Quota quota() const;

  /// Reports progress when that is due, and says if the read must stop for the clock or the user.
  /// `delivered` says that the sink has every match that the plan has moved past.
  std::optional<Stop> check(bool delivered = true);

  /// When `check` next has something to do.
  [[nodiscard]] Clock::time_point next_check() const { return next_check_; }

  /// Gives the sink matches: `folded` if there is that, and else `rendered`.
  Result<> deliver(std::string_view rendered, PartialResult* folded);

  /// The plan may have moved past records that the sink never got, so no cursor is given.
  void lose_place() { sink_failed_ = true; }

  /// Measures progress afresh, after the plan has grown.
  void restart_share() { offsets_at_start_ = offsets_left(); }

  /// The summary of a read that ended for this reason.
  Summary finish(const Result<Stop>& stop) &&;

 private:
  void update_findings();
  [[nodiscard]] double offsets_left() const;

  const Clock::time_point began_;
  double offsets_at_start_;
  Clock::time_point next_check_;
  bool sink_failed_ = false;
  bool caught_up_ = false;
};

/// Delivers what is left of a read, each partition in offset order.
Result<Stop> read_forward(ReadState& state, client::Source& source);

/// Delivers what is left of a read, newest first. Each partition is read backwards, a window at a
/// time, and the partitions' heads are merged by timestamp, then partition. The merge sees every
/// record, matching or not, so a filter never changes the order.
Result<Stop> read_newest(ReadState& state, client::Source& source);

}  // namespace sluice::scan
