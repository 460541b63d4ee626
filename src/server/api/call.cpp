#include "server/api/call.h"

#include <algorithm>
#include <utility>

#include "base/core/text_file.h"
#include "base/logging/log.h"
#include "kafka/client/topic_names.h"
#include "server/api/state.h"

namespace sluice::server {
namespace {

using Outcome = access::AuditEntry::Outcome;
using access::Permission;

/// The largest answer that is left to the event loop.
constexpr std::size_t largest_queued = 64 * kib;
/// Bytes a second.
constexpr std::size_t least_pace = 4 * kib;

Fault fault_of(const Problem& problem) {
  if (problem.code == "audit") return Fault::Io;
  if (problem.status == 401 || problem.status == 403) return Fault::Denied;
  if (problem.status == 404) return Fault::NotFound;
  return problem.status == 429 || problem.status >= 500 ? Fault::Unavailable : Fault::Invalid;
}

}  // namespace

bool may_see(const ApiCall& call, const ServedCluster& cluster, std::string_view subject) {
  if (subject.starts_with(':')) subject.remove_prefix(subject.find(':', 1) + 1);
  if (!subject.contains('-')) return true;
  const std::string topic(subject.substr(0, subject.rfind('-')));
  return call.rights().allows(Permission::Read, cluster.place, topic) ||
         call.rights().allows(Permission::Write, cluster.place, topic);
}

Problem stopping() {
  return {.status = 503, .code = "stopping", .detail = "the server is stopping"};
}

Problem revoked(std::string_view what) {
  return {.status = 403, .code = "revoked", .detail = formatted("it was stopped because {}", what)};
}

Problem forbidden(Permission permission, std::string_view topic) {
  return {.status = 403,
          .code = "forbidden",
          .detail = formatted("you do not have {} on topic {}", name_of(permission), topic)};
}

void add_usual_headers(http::Pairs& headers) {
  constexpr std::pair<const char*, const char*> usual[] = {
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
      {"Referrer-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"}};
  for (const auto& [name, value] : usual) {
    if (!std::ranges::contains(headers, name, &http::Pairs::value_type::first))
      headers.emplace_back(name, value);
  }
}

ApiCall::ApiCall(ServerState& shared, http::Exchange& exchange, Parameters parameters,
                 std::string_view action)
    : shared_(shared),
      exchange_(exchange),
      setup_(shared.setup.load()),
      parameters_(std::move(parameters)),
      entry_{.address = exchange.request().peer, .action = std::string(action)} {}

store::Store& ApiCall::store() const { return *shared_.store; }

Result<> ApiCall::identify() {
  auto caller = shared_.authenticator->identify(exchange_.request(), *setup_);
  if (!caller) return refuse(caller.error());
  caller_ = *std::move(caller);
  if (caller_) {
    entry_.user = caller_->name;
    entry_.via = caller_->via;
  }
  return {};
}

const std::string& ApiCall::parameter(std::string_view name) const {
  return parameters_.at(std::string(name));
}

Result<json::Members> ApiCall::query() {
  json::Object object;
  for (const auto& [name, value] : exchange_.request().query) object.add(name, value);
  return parse(object.text());
}

Result<json::Members> ApiCall::body() { return parse(std::string(exchange_.body())); }

Result<json::Members> ApiCall::parse(std::string text) {
  if (marked_encoding(text)) text = SLUICE_TRY(to_utf8(text));
  Document& document = documents_.emplace_back(std::move(text));
  const auto root = document.parser.parse(document.text);
  if (!root)
    return fail(Fault::Invalid, "the body is nested deeper than {} levels", json::max_depth);
  if (!*root)
    return fail(
        Fault::Invalid, "the body is {}",
        document.text.empty() ? "empty, where a JSON object belongs" : "not valid JSON in UTF-8");
  return json::Members(**root);
}

Result<> ApiCall::check(const json::Members& members) {
  auto failure = members.finish();
  if (failure) return refuse(failure->error, std::move(failure->member));
  return {};
}

Result<const ServedCluster*> ApiCall::cluster(std::string_view name) {
  const ServedCluster* const cluster = setup_->find(name);
  if (cluster != nullptr) entry_.cluster = cluster->place.cluster;
  if (cluster != nullptr && (rights().allows_somewhere(Permission::Read, cluster->place) ||
                             rights().allows_somewhere(Permission::Write, cluster->place))) {
    return cluster;
  }
  // A search of the trail by topic has to find this refusal too.
  const auto topic = parameters_.find("topic");
  if (cluster != nullptr && topic != parameters_.end() && client::is_topic_name(topic->second))
    entry_.topics = {topic->second};
  return fail(Fault::Denied,
              "there is no such cluster where you have messages.read or messages.write");
}

Result<> ApiCall::require(Permission permission, const ServedCluster& cluster,
                          const std::string& topic) {
  if (!client::is_topic_name(topic))
    return fail(Fault::Invalid, "a topic name has only letters, digits, '.', '_' and '-'");
  if (!std::ranges::contains(entry_.topics, topic)) entry_.topics.push_back(topic);
  if (rights().allows(permission, cluster.place, topic)) return {};
  entry_.details.add("needs", name_of(permission));
  return refuse(forbidden(permission, topic));
}

std::expected<ApiCall::Standing, Problem> ApiCall::standing(const ServedCluster& cluster) const {
  SetupPtr setup = shared_.setup.load();
  auto caller = shared_.authenticator->identify(exchange_.request(), *setup);
  if (!caller && caller.error().status >= 500) return std::unexpected(std::move(caller).error());
  if (!caller || !*caller || (*caller)->name != caller_->name)
    return std::unexpected(revoked("you are no longer signed in"));
  const ServedCluster* const now = setup->find(cluster.place.cluster);
  if (now == nullptr || now->connection.bootstrap != cluster.connection.bootstrap) {
    return std::unexpected(revoked("the cluster was moved or taken out of the configuration"));
  }
  return Standing{std::move(setup), **std::move(caller), now};
}

Result<> ApiCall::still_allowed(Permission permission, const ServedCluster& cluster,
                                const std::string& topic) {
  if (shared_.stopping) return refuse(stopping());
  auto now = standing(cluster);
  if (!now) return refuse(now.error());
  if (now->caller.rights.allows(permission, now->cluster->place, topic)) return {};
  return refuse(revoked(forbidden(permission, topic).detail));
}

std::unexpected<Error> ApiCall::refuse(const Problem& problem) {
  return remember({fault_of(problem), problem.detail}, problem);
}

std::unexpected<Error> ApiCall::refuse(const Error& error, std::string member) {
  Problem problem = problem_of(error);
  problem.member = std::move(member);
  return remember(error, problem);
}

std::unexpected<Error> ApiCall::remember(const Error& error, const Problem& problem) {
  problems_.insert_or_assign(problem.code, problem);
  return fail(error.with(ErrorField::Code, problem.code).with(ErrorField::Member, problem.member));
}

Problem ApiCall::problem_of(const Error& error) const {
  const auto given = problems_.find(error.field(ErrorField::Code));
  if (given == problems_.end()) return Problem::of(error);
  Problem problem = given->second;
  problem.detail = error.message;
  problem.member = error.field(ErrorField::Member);
  return problem;
}

Result<std::int64_t> ApiCall::record(const access::AuditEntry& entry) {
  const auto id = store().record(entry);
  if (id) return id;
  trail_failed_ = true;
  shared_.metrics.count_audit_failure();
  std::string detail = "the audit trail cannot be written: " + id.error().message;
  logging::error(detail);
  return refuse({.status = 503, .code = "audit", .detail = std::move(detail)});
}

Result<> ApiCall::record_start() {
  entry_.outcome = Outcome::Started;
  const std::int64_t id = SLUICE_TRY(record(entry_));
  entry_.began = entry_.began.value_or(id);
  return {};
}

Result<> ApiCall::record_end(const std::optional<Error>& failure) {
  recorded_ = true;
  entry_.outcome = Outcome::Done;
  if (failure) {
    const Problem problem = problem_of(*failure);
    const bool is_refusal = !entry_.began && (problem.status < 499 || problem.code == "busy");
    entry_.outcome = is_refusal ? Outcome::Refused : Outcome::Failed;
    entry_.reason = problem.code;
  }
  SLUICE_TRY(record(entry_));
  return {};
}

Result<> ApiCall::respond(http::HttpServerResponse response) {
  status_ = response.status;
  add_usual_headers(response.headers);
  if (response.body.size() <= largest_queued) {
    exchange_.respond(std::move(response));
    return {};
  }
  // It keeps its handler until the client has it, so the limits on those bound the memory too.
  const auto deadline = Clock::now() + std::chrono::seconds(30 + response.body.size() / least_pace);
  exchange_.begin(response.status, std::move(response.headers));
  if (exchange_.send(response.body, [&] { return shared_.stopping || Clock::now() > deadline; }))
    exchange_.finish();
  return {};
}

Result<> ApiCall::reply(const json::Object& body, int status) {
  return respond({status, {{"Content-Type", "application/json"}}, body.text() + '\n'});
}

Result<> ApiCall::reply_empty() { return respond({.status = 204}); }

void ApiCall::begin_stream(std::string_view content_type, http::Pairs headers) {
  status_ = 200;
  headers.emplace_back("Content-Type", content_type);
  // nginx would otherwise hold events back.
  headers.emplace_back("X-Accel-Buffering", "no");
  add_usual_headers(headers);
  exchange_.begin(status_, std::move(headers));
}

}  // namespace sluice::server
