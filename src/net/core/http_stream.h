#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "net/core/tls.h"
#include "sluice/result.h"

namespace sluice::net {

/// A request's body of unknown length, from a source that may be idle for any time.
struct Upload {
  /// Fills the start of `into` and gives the count: 0 at the end, and nothing while the source is
  /// idle. It must not wait.
  std::function<Result<std::optional<std::size_t>>(std::span<char> into)> read;
  /// Readable when an idle source has more. Without one, it is asked again at each tick.
  int descriptor = -1;
};

/// A request whose answer is handed over as it arrives. The first callback to fail ends it with
/// that failure. All run on the caller's thread.
struct StreamRequest {
  /// An http or https URL. No redirect is followed.
  std::string url;
  /// Whole header lines.
  std::vector<std::string> headers;
  Trust trust;
  /// What to advise when the server's certificate is not trusted.
  std::string trust_advice;
  /// What messages call the peer.
  std::string peer;
  /// Go straight there, whatever proxy the environment names.
  bool direct = false;
  /// With a `body` or an `upload` the request is a POST. Otherwise it is a GET.
  std::optional<std::string> body;
  std::optional<Upload> upload;
  /// How long nothing may arrive. Time spent in the callbacks does not count.
  std::chrono::milliseconds patience{};

  /// Called once, before the body. `type` is the media type in lower case, without parameters.
  std::function<Result<>(long status, std::string_view type)> on_head;
  /// Called with each piece of the body. Gives whether it wants more.
  std::function<Result<bool>(Bytes piece)> on_body;
  /// Called about 20 times a second. May be unset.
  std::function<Result<>()> on_tick;
};

/// Runs the exchange on a connection of its own. Faults are those of `HttpClient::send`.
Result<> stream_http(const StreamRequest& request);

}  // namespace sluice::net
