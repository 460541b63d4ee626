#include "formats/registry/transport.h"

#include <algorithm>
#include <thread>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/core/time_limit.h"
#include "net/core/oauth.h"

namespace sluice::registry {
namespace {

using namespace std::chrono_literals;

const Clock::duration patience = time_limit(10s);
/// Silent servers share the patience, but a slow one gets at least this much.
constexpr Clock::duration least_patience = 2500ms;
/// The waits that a registry asks for do not use up the patience, but come to at most this.
constexpr std::chrono::seconds longest_wait = 30s;
/// For HTTP 429 with no `Retry-After`. Quotas are counted by the second.
constexpr std::chrono::seconds quota_wait = 1s;
constexpr int rounds = 4;
constexpr auto first_pause = 100ms;
constexpr std::size_t max_answer = 64 * mib;

std::chrono::milliseconds until(Clock::time_point deadline) {
  return std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
}

Error at_server(std::string_view server, const Error& error) {
  return error.within(formatted("the schema registry at {}", server));
}

bool is_transient(long status) { return status >= 500 || status == 408 || status == 429; }

std::string_view why_refused(const net::RegistrySettings& settings,
                             const net::HttpResponse& response) {
  if (response.from_elsewhere) {
    return "it redirects to another server, which wants a login; name that server in the URL";
  }
  if (!settings.oauth && settings.bearer_token.empty() && settings.username.empty()) {
    return "it wants a login; set basic.auth.user.info or bearer.auth.token";
  }
  return response.status == 401 ? "it refused the login" : "it denies access to this login";
}

}  // namespace

std::unexpected<Error> Reply::failure(Fault fault, std::string cause) const {
  return fail(at_server(server, {fault, std::move(cause)}));
}

Transport::Transport(net::RegistrySettings settings)
    : settings_(std::move(settings)), http_(settings_.tls, "schema.registry.", settings_.proxy) {}

Result<Reply> Transport::get(std::string_view path) const {
  auto deadline = Clock::now() + patience;
  const std::size_t count = settings_.urls.size();
  const auto share = std::max(patience / static_cast<Clock::rep>(count), least_patience);
  const std::size_t first = preferred_;
  std::vector<std::optional<Error>> failures(count);
  const auto has_hope = [](const auto& error) {
    return !error || error->fault == Fault::Unavailable;
  };

  std::chrono::seconds waited{};
  for (int round = 0; round < rounds && std::ranges::any_of(failures, has_hope);) {
    const auto pause = first_pause * ((1 << round) / 2);
    if (Clock::now() + pause >= deadline) break;
    std::this_thread::sleep_for(pause);
    std::chrono::seconds wait{};
    for (std::size_t step = 0; step < count && Clock::now() < deadline; ++step) {
      const std::size_t i = (first + step) % count;
      if (!has_hope(failures[i])) continue;
      auto reply = ask(settings_.urls[i], path, std::min(deadline, Clock::now() + share), wait);
      if (reply) {
        preferred_ = i;
        return reply;
      }
      failures[i] = at_server(settings_.urls[i], reply.error());
    }
    if (wait > longest_wait - waited) break;
    if (wait == 0s) ++round;
    std::this_thread::sleep_for(wait);
    waited += wait;
    deadline += wait;
  }
  std::vector<std::string> causes;
  for (const auto& error : failures) {
    if (error) causes.push_back(error->message);
  }
  const auto lasting = std::ranges::find_if_not(failures, has_hope);
  const bool hopeless = lasting != failures.end() && lasting->has_value();
  return fail(Error{hopeless ? (*lasting)->fault : Fault::Unavailable, join(causes, "; ")});
}

Result<Reply> Transport::ask(const std::string& server, std::string_view path,
                             Clock::time_point deadline, std::chrono::seconds& wait) const {
  const std::string url = server + std::string(path);
  std::string token = settings_.bearer_token;
  if (settings_.oauth) token = SLUICE_TRY(settings_.oauth->current(never_, until(deadline)));
  net::HttpResponse response = SLUICE_TRY(send(url, token, deadline));
  if (response.status == 401 && settings_.oauth && !response.from_elsewhere) {
    // A token can be withdrawn before its time.
    token = SLUICE_TRY(settings_.oauth->current(never_, until(deadline), token));
    response = SLUICE_TRY(send(url, token, deadline));
  }
  // The text of a refusal is left out, because it may repeat the request.
  const long status = response.status;
  if (is_transient(status) && response.retry_after > 0s) {
    wait = std::max(wait, response.retry_after);
    return fail(Fault::Unavailable, "it answered HTTP {}, and asks for a wait of {} s", status,
                response.retry_after.count());
  }
  if (status == 429) wait = std::max(wait, quota_wait);
  if (is_transient(status)) return fail(Fault::Unavailable, "it answered HTTP {}", status);
  if (status == 401 || status == 403) {
    return fail(Fault::Denied, "{} (HTTP {})", why_refused(settings_, response), status);
  }
  return Reply{server, status, std::move(response.body)};
}

Result<net::HttpResponse> Transport::send(std::string url, const std::string& token,
                                          Clock::time_point deadline) const {
  net::HttpRequest request{
      .url = std::move(url),
      .headers = {"Accept: application/vnd.schemaregistry.v1+json, application/json"},
      .max_answer = max_answer};
  const auto add = [&](std::string_view start, const std::string& value) {
    if (!value.empty()) request.login.push_back(std::string(start) + value);
  };
  if (token.empty() && !settings_.username.empty()) {
    add("Authorization: Basic ", base64_encode(settings_.username + ":" + settings_.password));
  }
  add("Authorization: Bearer ", token);
  add("target-sr-cluster: ", settings_.logical_cluster);
  add("Confluent-Identity-Pool-Id: ", settings_.identity_pool);
  return http_.send(request, never_, until(deadline));
}

}  // namespace sluice::registry
