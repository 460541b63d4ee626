#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "server/api/guarded_read.h"

namespace sluice::server {

/// An output that streams a read's `start`, `progress` and `end` events. What it is given to write
/// goes out as it is.
class EventOutput : public ReadOutput {
 public:
  EventOutput(ApiCall& call, std::string_view content_type)
      : call_(call), content_type_(content_type) {}

  Result<> prepare(const scan::ReadRequest& request) override;
  Result<> begin(const std::vector<OpenedTopic>& topics, const http::GiveUp& give_up) override;
  Result<> write(std::string_view rendered, const http::GiveUp& give_up) override;
  Result<> tick(const scan::Progress& progress, const http::GiveUp& give_up) override;

  /// Sends the last event with `more` in it, and ends the answer.
  Result<> end(const ReadEnding& ending, const json::Object& more = {});

 protected:
  Result<> send(const json::Object& event, const http::GiveUp& give_up);

 private:
  ApiCall& call_;
  const std::string_view content_type_;
  /// The members of the `start` event that come from the request.
  json::Object bounds_;
  /// What the last progress event said. The first is due at once, so that a follower has a cursor
  /// to pause at.
  scan::Progress reported_{{.seconds = -1}};
  /// The last cursor that a progress event had. It is not sent twice, as it can be long.
  std::optional<scan::Cursor> sent_cursor_;
  /// An event went out in part, so nothing can follow.
  bool severed_ = false;
};

/// How long what is sent after a read waits for a slow client: until the server stops, but not for
/// ever, as the wait holds no slot.
http::GiveUp last_patience(const ApiCall& call);

}  // namespace sluice::server
