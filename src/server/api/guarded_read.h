#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "access/rights.h"
#include "engine/scan/request.h"
#include "engine/scan/sink.h"
#include "server/api/call.h"
#include "server/api/search.h"
#include "sluice/result.h"

// The only way from a route to records. It checks permissions, applies masks and limits, writes the
// trail, and ends a read whose reader has lost access.

namespace sluice::server {

/// What a route wants records for.
struct ReadPurpose {
  /// Needed on every topic, beside `messages.read`.
  std::optional<access::Permission> also;
  /// It passes the stored bytes on, so a topic that is masked for the caller is refused.
  bool lossless = false;
  /// It is after every match, so the usual ceilings do not apply. The caps do.
  bool exhaustive = false;
  /// It reads only a few records.
  bool small = false;
  /// See `scan::ReadRequest::picks`.
  scan::Picks picks;
};

/// A topic of a running read.
struct OpenedTopic {
  std::string topic;
  /// With the masks that bind the caller, if any do.
  scan::Decoding decoding;
};

/// Where a guarded read's results go. It gets one call at a time, and only `prepare` comes
/// before the read is in the trail.
class ReadOutput {
 public:
  virtual ~ReadOutput() = default;

  /// Called with the whole request, before anything is read. A failure refuses the read.
  virtual Result<> prepare(const scan::ReadRequest& /*request*/) { return {}; }

  /// Called once, when the read has been planned.
  virtual Result<> begin(const std::vector<OpenedTopic>& /*topics*/,
                         const http::GiveUp& /*give_up*/) {
    return {};
  }

  /// These three work as those of `scan::Sink` do, but any wait has to heed `give_up`.
  virtual std::unique_ptr<scan::Renderer> renderer() = 0;
  virtual Result<> write(std::string_view rendered, const http::GiveUp& give_up) = 0;
  virtual Result<> tick(const scan::Progress& /*progress*/, const http::GiveUp& /*give_up*/) {
    return {};
  }

  /// Called once after `begin`, before the closing entry is written, which it may add to. A failure
  /// becomes that of a read that has none.
  virtual Result<> settle(const scan::Summary& /*summary*/) { return {}; }
};

/// How a guarded read ended.
struct ReadEnding {
  /// Whether the whole range was searched.
  [[nodiscard]] bool complete() const {
    return thorough && summary.passed.empty() && summary.stop == scan::Stop::End;
  }
  /// The API's `EndEvent`.
  [[nodiscard]] json::Object json() const;

  scan::Summary summary;
  /// Set along with the summary's error.
  std::optional<Problem> problem;
  /// See `scan::Findings::thorough`.
  bool thorough = false;
};

/// Runs `search` for the caller. An error is a refusal, and `output` has then not begun. Otherwise
/// both of the read's entries are in the trail.
Result<ReadEnding> guarded_read(ApiCall& call, const ServedCluster& cluster,
                                const query::Search& search, const ReadPurpose& purpose,
                                ReadOutput& output);

}  // namespace sluice::server
