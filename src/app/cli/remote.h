#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "base/json/members.h"
#include "net/core/http_stream.h"
#include "sluice/result.h"

namespace sluice::cli {

/// Reads the members of a JSON response. Unread members are ignored, and one of the wrong kind
/// fails the call. `members` is valid only until the reader returns.
using AnswerReader = std::function<Result<>(json::Members& members)>;

/// A POST that is answered with events. The first callback to fail ends it with that failure. All
/// run on the caller's thread, and the time that they take is not held against the server.
struct EventCall {
  /// Under the cluster, such as "/prints". Names in it have been through `net::url_encode`.
  std::string path;
  /// JSON, unless there is an `upload`.
  std::string body;
  /// Sent as application/octet-stream, while the answer arrives.
  std::optional<net::Upload> upload;
  /// Called for every event but `output`. It should ignore a type that it does not know.
  std::function<Result<>(std::string_view type, json::Members& members)> on_event;
  /// The raw bytes of an `output` event, whole. May be unset.
  std::function<Result<>(Bytes bytes)> on_output;
  /// Called about 20 times a second. It cancels the call by failing. May be unset.
  std::function<Result<>()> on_tick;
};

/// An API client for one cluster of a Sluice server, which acts as the user of $SLUICE_TOKEN. For
/// one thread at a time. A problem from the server becomes an `Error` whose message is its
/// `detail`.
class Remote {
 public:
  /// Checks the URL and the token. Without `cluster` it asks the server, which must show just one.
  static Result<Remote> open(const std::string& url, const std::optional<std::string>& cluster,
                             const std::optional<std::string>& authority_file);

  /// `path` is under the cluster, and names in it have been through `net::url_encode`.
  Result<> get(const std::string& path, const AnswerReader& read) const;
  Result<> post(const std::string& path, const std::string& body, const AnswerReader& read) const;

  /// Succeeds once an `end` event has been handed over. A stream that stops short of one fails as
  /// `Unavailable`, and so does a server that sends nothing for `$SLUICE_SERVER_TIMEOUT` (60s).
  Result<> stream(const EventCall& call) const;

 private:
  explicit Remote(net::StreamRequest base) : base_(std::move(base)) {}

  /// What every request starts from. Its URL is the cluster's.
  net::StreamRequest base_;
};

/// What all requests to the Sluice server at `url` share: the API's root, the trusted certificates,
/// the timeout and the header with $SLUICE_TOKEN. It fails if the token would travel unencrypted.
/// No error repeats the URL, which may hold a password.
Result<net::StreamRequest> address_server(const std::string& url,
                                          const std::optional<std::string>& authority_file);

/// The `Error` for a problem, such as the `error` of an `end` event.
Error error_of(json::Members& problem);

/// The flags that say how to reach a Sluice server, as typed.
struct RemoteFlags {
  std::optional<std::string> server;
  std::optional<std::string> authority_file;

  /// Adds --server and --server-ca. Call it right after `ConnectionFlags::declare`.
  void declare(Command& command);

  /// With --server, refuses every flag of `connection` but --cluster.
  [[nodiscard]] Result<> check(const ConnectionFlags& connection) const;

  /// Calls `check`, and opens the server's cluster. Nothing without --server.
  [[nodiscard]] Result<std::optional<Remote>> open(const ConnectionFlags& connection) const;
};

}  // namespace sluice::cli
