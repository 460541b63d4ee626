#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/produce/write_options.h"
#include "engine/spill/spool.h"
#include "server/api/call.h"
#include "server/api/disk_claim.h"
#include "server/api/slots.h"
#include "sluice/result.h"

namespace sluice::server {

/// One request's write, and the only way from a route to a producer. It checks permissions, and
/// ends a write whose writer has left or lost access. For the handler's thread.
class GuardedWrite {
 public:
  /// Refuses a caller who may not write to the topic, and the topic of the audit trail.
  static Result<std::unique_ptr<GuardedWrite>> admit(ApiCall& call, const ServedCluster& cluster,
                                                     const std::string& topic);

  /// Takes one of the server's slots. A replay does not, as its read has a slot already.
  Result<> take_slot();

  /// Checks the options, and makes their request with its serdes. This object has to outlive it.
  Result<produce::WriteRequest> request(const produce::WriteOptions& options,
                                        produce::Wording wording);

  /// Makes the request for a replay, whose `records` are stored bytes.
  Result<produce::WriteRequest> request(produce::StreamedRecords records);

  /// Connects, and looks the topic up.
  Result<> open(client::ProducerOptions options);

  /// Sets a condition that `goes_on` checks too, for as long as the write runs.
  void depend_on(std::function<Result<>()> condition) { condition_ = std::move(condition); }

  /// Fails, from then on, once the write has to stop. It is cheap to ask often.
  Result<> goes_on();

  /// Sends, once the call is in the trail: `observer.checked` is the last chance to put it there.
  /// It adds the counts to the call's entry and to the metrics, and leaves `record_end` to the
  /// caller. It stops when `goes_on` fails, and does not ask `observer.cancelled`.
  produce::WriteOutcome run(const produce::WriteRequest& request, produce::WriteObserver observer);

  /// Appends `bytes` to `spool()`, up to `ServerLimits::max_upload` in all, and
  /// `ServerLimits::disk` for all writes.
  Result<> put_by(Bytes bytes) { return keep(spool_, bytes); }
  [[nodiscard]] const spill::Spool& spool() const { return spool_; }

  /// The request's member that chose a serde whose look-up then failed. Otherwise empty.
  [[nodiscard]] const std::string& failed_choice() const { return failed_choice_; }

 private:
  GuardedWrite(ApiCall& call, const ServedCluster& cluster, std::string topic);

  Result<produce::EncoderSettings> encoder_settings(const produce::WriteRequest& request,
                                                    const produce::WriteOptions& options,
                                                    serde::Side side);
  /// Gives the request its serdes, and the sources of the topic's format that the caller may see.
  Result<> add_formats(produce::WriteRequest& request, const produce::WriteOptions& options);
  Result<> keep(spill::Spool& spool, Bytes bytes);
  Result<> ask();

  ApiCall& call_;
  const ServedCluster& cluster_;
  const std::string topic_;
  std::unique_ptr<Slots::Slot> slot_;
  std::unique_ptr<client::Producer> producer_;
  DiskClaim disk_;
  spill::Spool spool_;
  std::function<Result<>()> condition_;
  std::chrono::steady_clock::time_point next_question_;
  Result<> state_;
  std::string failed_choice_;
};

/// The API's `Deliveries`: the counts and the error.
json::Object deliveries_json(const ApiCall& call, const produce::WriteOutcome& outcome);

/// Answers with the API's `Written`.
Result<> reply_written(ApiCall& call, const produce::WriteOutcome& outcome,
                       const std::vector<std::string>& warnings);

}  // namespace sluice::server
