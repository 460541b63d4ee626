#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "access/audit_entry.h"
#include "base/json/build.h"
#include "base/json/members.h"
#include "base/json/parser.h"
#include "net/http/exchange.h"
#include "server/api/authenticator.h"
#include "server/api/problem.h"
#include "server/api/setup.h"
#include "sluice/result.h"

namespace sluice::server {

struct ServerState;

/// One request on its way through a route, for the thread that handles it.
///
/// A handler answers, or returns an error. The dispatcher turns that error into a problem and
/// records it in the trail, with whatever `entry` holds by then.
class ApiCall {
 public:
  using Parameters = std::map<std::string, std::string, std::less<>>;

  ApiCall(ServerState& shared, http::Exchange& exchange, Parameters parameters,
          std::string_view action);

  [[nodiscard]] ServerState& shared() const { return shared_; }
  [[nodiscard]] store::Store& store() const;
  [[nodiscard]] http::Exchange& exchange() const { return exchange_; }
  /// The configuration as it was when the request came.
  [[nodiscard]] const Setup& setup() const { return *setup_; }
  [[nodiscard]] const SetupPtr& setup_pointer() const { return setup_; }

  /// Only a route that is open to anyone runs without a caller.
  [[nodiscard]] bool has_caller() const { return caller_.has_value(); }
  [[nodiscard]] const Caller& caller() const { return *caller_; }
  [[nodiscard]] const access::Rights& rights() const { return caller_->rights; }

  /// Finds out who the caller is. The dispatcher calls this first.
  Result<> identify();

  /// What stands at `{name}` in the route's path.
  [[nodiscard]] const std::string& parameter(std::string_view name) const;

  /// The query, as an object of strings. Finish it with `check`.
  Result<json::Members> query();
  /// The body, which has to be a JSON object. Finish it with `check`.
  Result<json::Members> body();
  /// Parses JSON that came some other way. What `query`, `body` and `parse` return lasts as long as
  /// the call.
  Result<json::Members> parse(std::string text);
  /// Refuses the first mistake in `members`, or a member that was not asked for.
  Result<> check(const json::Members& members);

  /// The cluster at `{cluster}`. One that does not exist is refused just as one is where the caller
  /// may neither read nor write.
  Result<const ServedCluster*> cluster() { return cluster(parameter("cluster")); }
  Result<const ServedCluster*> cluster(std::string_view name);

  /// Refuses a caller who lacks `permission` on a topic, whether or not that exists, and a name
  /// that is no topic's. It adds the topic to `entry`.
  Result<> require(access::Permission permission, const ServedCluster& cluster,
                   const std::string& topic);

  /// For long work: fails once the caller has lost `permission` on the topic, or the server is
  /// stopping. It asks the store each time.
  Result<> still_allowed(access::Permission permission, const ServedCluster& cluster,
                         const std::string& topic);

  /// The caller and the cluster as they are now.
  struct Standing {
    SetupPtr setup;
    Caller caller;
    const ServedCluster* cluster = nullptr;
  };
  /// Asks the store and the configuration again. It is a problem once the caller or the cluster is
  /// gone.
  [[nodiscard]] std::expected<Standing, Problem> standing(const ServedCluster& cluster) const;

  /// `return call.refuse({.status = 409, .code = "conflict", .detail = ...});`
  [[nodiscard]] std::unexpected<Error> refuse(const Problem& problem);
  /// Refuses with `error`, and blames a member of the request.
  [[nodiscard]] std::unexpected<Error> refuse(const Error& error, std::string member);
  /// The problem that `refuse` was given for `error`, or else its usual one.
  [[nodiscard]] Problem problem_of(const Error& error) const;

  /// The audit entry, with its user and action filled in. A route adds the rest, and hands it to
  /// the store with a change.
  [[nodiscard]] access::AuditEntry& entry() { return entry_; }

  /// Records some other entry. A failure is the refusal `audit`.
  Result<std::int64_t> record(const access::AuditEntry& entry);

  /// Records `entry` as started. Work that the store cannot undo comes only after this succeeded.
  Result<> record_start();
  /// Records `entry` as done, or as failed for `failure`. The answer's end comes only after this.
  /// If a started call does not get here, the dispatcher does it.
  Result<> record_end(const std::optional<Error>& failure = {});

  /// Answers whole. The headers that every answer has are added.
  Result<> respond(http::HttpServerResponse response);
  Result<> reply(const json::Object& body, int status = 200);
  Result<> reply_empty();
  /// Starts an answer of unknown length, which goes on through `exchange`. An error that the
  /// handler returns after this cuts the connection.
  void begin_stream(std::string_view content_type, http::Pairs headers = {});

  /// The status that was sent, or 0.
  [[nodiscard]] int status() const { return status_; }
  /// Whether `record_end` has been called.
  [[nodiscard]] bool recorded() const { return recorded_; }
  /// Whether `record` has failed, which it has counted and logged.
  [[nodiscard]] bool trail_failed() const { return trail_failed_; }

 private:
  struct Document {
    std::string text;
    json::Parser parser;
  };

  /// Keeps `problem`, and marks `error` so that `problem_of` finds it again.
  std::unexpected<Error> remember(const Error& error, const Problem& problem);

  ServerState& shared_;
  http::Exchange& exchange_;
  const SetupPtr setup_;
  const Parameters parameters_;
  std::optional<Caller> caller_;
  std::deque<Document> documents_;
  /// The last one with each code.
  std::map<std::string, Problem, std::less<>> problems_;
  access::AuditEntry entry_;
  int status_ = 0;
  bool recorded_ = false;
  bool trail_failed_ = false;
};

/// Whether the caller may know of a subject, and use it. A subject's topic is what stands before
/// its last hyphen, as in `TOPIC-value` or `TOPIC-com.acme.Order`, and after any `:CONTEXT:`. One
/// with no hyphen is no topic's.
bool may_see(const ApiCall& call, const ServedCluster& cluster, std::string_view subject);

Problem stopping();

/// Access was lost during the work. `what` says how.
Problem revoked(std::string_view what);

/// The refusal of a caller who lacks `permission` on a topic.
Problem forbidden(access::Permission permission, std::string_view topic);

/// The headers of every answer: no caching, sniffing, framing or referrer, unless it says
/// otherwise.
void add_usual_headers(http::Pairs& headers);

}  // namespace sluice::server
