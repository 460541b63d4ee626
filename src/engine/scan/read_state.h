#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string_view>

#include "engine/scan/budget.h"
#include "engine/scan/collector.h"
#include "engine/scan/failure_skipper.h"
#include "engine/scan/plan.h"
#include "engine/scan/request.h"
#include "engine/scan/sink.h"
#include "engine/scan/summary.h"
#include "engine/scan/task.h"
#include "engine/spill/sorter.h"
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

  /// How many matches end the scan.
  std::optional<std::uint64_t> limit;
  /// While it is set, it takes the matches in the place of the sink.
  std::unique_ptr<Collector> collector;
  /// The topic that the scan's error is about, if it is about one.
  std::optional<std::string> failed_topic;

  /// For the collector if there is one, and else for the sink.
  [[nodiscard]] std::unique_ptr<Renderer> renderer() const {
    return collector ? collector->renderer() : sink.renderer();
  }

  /// What a collector may use. Its long work keeps the sink informed, and can be cancelled.
  [[nodiscard]] spill::Allowance allowance();

  /// Gives the sink a collector's output.
  Result<> release(std::string_view rendered);

  /// Tells the sink how far the first pass of `Search::latest` has got. False cancels the read.
  bool tick_first_pass(const Progress& first_pass);

  [[nodiscard]] Clock::time_point began() const { return began_; }

  /// What the limit and the scan ceiling still allow.
  [[nodiscard]] Quota quota() const;

  /// Reports progress when that is due, and says if the read must stop for the clock or the user.
  /// `delivered` says that the sink has every match that the plan has moved past.
  std::optional<Stop> check(bool delivered = true);

  /// When `check` next has something to do.
  [[nodiscard]] Clock::time_point next_check() const { return next_check_; }

  /// Gives the sink matches: `folded` if there is that, and else `rendered`.
  Result<> deliver(std::string_view rendered, PartialResult* folded);

  /// Notes that the scan failed in `part`, at a record if `place` names one, and gives the error.
  std::unexpected<Error> fail_in(const PlannedPartition& part, std::optional<RecordPlace> place,
                                 Error error) {
    failed_topic = part.partition.topic;
    summary.failed_at = std::move(place);
    return fail(std::move(error));
  }

  /// The plan may have moved past records that the sink never got, so no cursor is given.
  void lose_place() { sink_failed_ = true; }

  /// The sink has not been given all that the plan has moved past, so no cursor is given.
  void withhold_cursor() { withholds_cursor_ = true; }

  /// Measures progress afresh, after the plan has grown.
  void restart_share() { offsets_at_start_ = offsets_left(); }

  /// The summary of a read that ended for this reason.
  Summary finish(const Result<Stop>& stop) &&;

 private:
  void update_findings();
  /// Reports progress, and says whether the sink wants the read to go on.
  bool tick(bool delivered);
  /// The same between a collector's steps, when it is due.
  Result<> keep_in_touch();
  [[nodiscard]] double offsets_left() const;

  const Clock::time_point began_;
  double offsets_at_start_;
  Clock::time_point next_check_;
  const FormatInspector inspector_ = FormatInspector::of_matches(request);
  bool sink_failed_ = false;
  bool withholds_cursor_ = false;
  bool caught_up_ = false;
};

/// Delivers what is left of a read, each partition in offset order.
Result<Stop> read_forward(ReadState& state, client::Source& source);

/// Delivers what is left of a read, newest first. Each partition is read backwards, a window at a
/// time, and the partitions' heads are merged by timestamp, then partition. The merge sees every
/// record, matching or not, so a filter never changes the order.
Result<Stop> read_newest(ReadState& state, client::Source& source);

}  // namespace sluice::scan
