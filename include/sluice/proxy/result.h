#pragma once

#include <memory>
#include <string>
#include <utility>

#include "sluice/wire/message.h"

// What a filter decides about a message. A `Context` makes these. A `reason` goes into the log, so
// keep record content and secrets out of it.

namespace sluice::proxy {

enum class Action { Forward, Drop, Respond, Error, Close };

struct Verdict {
  Action action = Action::Forward;
  bool then_close = false;
  std::string reason;

  /// For `Respond`.
  const wire::MessageLayout* layout = nullptr;
  std::shared_ptr<void> response;

  /// For `Error`.
  wire::ErrorCode code = wire::ErrorCode::None;
  std::string message;
};

template <typename Side>
struct FilterResult {
  /// Also closes the connection, once the message has been sent on. No later request is taken.
  [[nodiscard]] FilterResult then_close(std::string reason) && {
    verdict.then_close = true;
    verdict.reason = std::move(reason);
    return std::move(*this);
  }

  Verdict verdict;
};

using RequestResult = FilterResult<class AnyRequest>;
using ResponseResult = FilterResult<class AnyResponse>;

template <typename Outcome>
struct ResultBuilder {
  /// Hands the message, with any edits, to the next filter, or to the broker or the client.
  [[nodiscard]] Outcome forward() const { return {}; }

  /// Only a Produce with acks=0 can just vanish. Dropping anything else closes the connection, as
  /// its client would wait for ever.
  [[nodiscard]] Outcome drop() const { return {{.action = Action::Drop}}; }

  /// Closes the connection, and sends the message nowhere.
  [[nodiscard]] Outcome close(std::string reason) const {
    Verdict verdict{.action = Action::Close, .reason = std::move(reason)};
    return {std::move(verdict)};
  }
};

using ResponseResultBuilder = ResultBuilder<ResponseResult>;

/// Can also answer a request, which then never reaches the broker. Only the filters nearer the
/// client see the answer, and the client gets it in its turn. For a Produce with acks=0 it is
/// discarded.
struct RequestResultBuilder : ResultBuilder<RequestResult> {
  /// Answers with `response`, which has to be of the request's API. Its `records` may point into
  /// the request, or to what that keeps.
  template <wire::Message M>
  [[nodiscard]] RequestResult respond(M response) const {
    return {{.action = Action::Respond,
             .layout = &M::layout,
             .response = std::make_shared<M>(std::move(response))}};
  }

  /// Answers as a broker does when a whole request fails: with `code` at the top, on each thing
  /// that the request names, or both. `message` goes wherever the API has room for one. A Produce
  /// with acks=0 has no answer, so its connection is closed instead.
  [[nodiscard]] RequestResult error(wire::ErrorCode code, std::string message = {}) const {
    return {{.action = Action::Error, .code = code, .message = std::move(message)}};
  }
};

}  // namespace sluice::proxy
