#include "app/cli/remote.h"

#include <algorithm>
#include <cstdlib>

#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "base/core/units.h"
#include "base/json/parser.h"
#include "net/core/address.h"
#include "net/core/http.h"
#include "net/core/network.h"

namespace sluice::cli {
namespace {

/// The largest JSON answer or event.
constexpr std::size_t max_document = 256 * mib;
constexpr std::int64_t max_output = std::int64_t{1} << 32U;

constexpr std::string_view api_root = "/api/v1";
constexpr std::chrono::milliseconds usual_patience = std::chrono::seconds(60);

/// An environment variable, trimmed, and without the byte order mark of a file that it came from.
std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);
  std::string_view text = value != nullptr ? value : "";
  if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  text = trim(text);
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

Result<std::string> parse_root(std::string_view url) {
  url = trim(url);
  const std::string lower = ascii_lower(url);
  if (!(lower.starts_with("http://") || lower.starts_with("https://")) ||
      !net::url_origin(std::string(url))) {
    return fail(Fault::Invalid, "expected a URL such as https://sluice.example.org");
  }
  if (url.find_first_of("@?#") != std::string_view::npos) {
    return fail(Fault::Invalid,
                "the URL takes no login, query or fragment; a token goes in $SLUICE_TOKEN");
  }
  while (url.ends_with('/')) url.remove_suffix(1);
  return formatted("{}{}", url, url.ends_with(api_root) ? "" : api_root);
}

bool is_loopback(std::string_view origin) {
  const auto address = net::parse_address(origin.substr(origin.find("://") + 3), 0);
  const auto within = [&](const char* block) {
    return net::Network::parse(block)->holds(address->host);
  };
  return address && (address->host == "localhost" || within("127.0.0.0/8") || within("::1"));
}

Result<net::Trust> read_trust(const std::string& path) {
  const auto store = SLUICE_TRY(net::read_key_store(SLUICE_TRY(read_file(path)), {}));
  return net::Trust{.pem = SLUICE_TRY(net::trusted_certificates(store))};
}

/// Receives one HTTP response: a JSON document, a problem or a stream of events.
class Receiver {
 public:
  /// With no `events` it expects a document.
  Receiver(std::string peer, const EventCall* events) : peer_(std::move(peer)), events_(events) {}

  /// Runs the request. A document goes to `read`.
  Result<> run(net::StreamRequest request, const AnswerReader& read) {
    request.on_head = [this](long status, std::string_view type) { return head(status, type); };
    request.on_body = [this](Bytes piece) { return body(piece); };
    SLUICE_TRY(net::stream_http(request));
    if (is_problem_) {
      return parse_held([](json::Members& problem) -> Result<> { return fail(error_of(problem)); });
    }
    if (events_ == nullptr) return parse_held(read);
    if (ended_) return {};
    return fail(Fault::Unavailable, "{}: its answer stops before the end", peer_);
  }

 private:
  [[nodiscard]] std::unexpected<Error> not_a_sluice_server(std::string_view sign) const {
    return fail(Fault::Corrupt,
                "{}: it does not answer as a Sluice server does ({}); check the URL", peer_, sign);
  }

  Result<> head(long status, std::string_view type) {
    is_problem_ = status >= 400 && type == "application/problem+json";
    const bool expected = events_ == nullptr ? type == "application/json"
                                             : type == "application/x-ndjson" ||
                                                   type == "application/vnd.sluice.output";
    if (is_problem_ || (status / 100 == 2 && expected)) return {};
    if (status / 100 == 3) {
      return fail(Fault::Invalid,
                  "{}: it redirects, and no redirect is followed; give the server's own URL",
                  peer_);
    }
    if (status >= 502 && status <= 504) {
      return fail(Fault::Unavailable, "{}: a proxy in front of it answers with status {}", peer_,
                  status);
    }
    return not_a_sluice_server(status / 100 == 2 ? "another type of content"
                                                 : formatted("status {}", status));
  }

  Result<bool> body(Bytes piece) {
    if (is_problem_ || events_ == nullptr) return keep(piece).transform([] { return true; });
    while (!piece.empty() && !ended_)
      piece.remove_prefix(SLUICE_TRY(output_left_ > 0 ? take_output(piece) : take_line(piece)));
    return !ended_;
  }

  Result<> keep(Bytes bytes) {
    if (held_.size() + bytes.size() > max_document)
      return not_a_sluice_server("too long an answer");
    held_ += bytes;
    return {};
  }

  /// Takes raw bytes of an `output` event, and gives how much of `piece` that was.
  Result<std::size_t> take_output(Bytes piece) {
    const std::size_t taken = std::min(output_left_, piece.size());
    held_ += piece.substr(0, taken);
    output_left_ -= taken;
    if (output_left_ > 0) return taken;
    // Held until now, so that a stream that is cut leaves no half of a record.
    if (events_->on_output) SLUICE_TRY(events_->on_output(held_));
    held_.clear();
    return taken;
  }

  /// Takes bytes up to the end of an event's line, and gives how much of `piece` that was.
  Result<std::size_t> take_line(Bytes piece) {
    const std::size_t end = piece.find('\n');
    SLUICE_TRY(keep(piece.substr(0, end)));
    if (end == Bytes::npos) return piece.size();
    if (!trim(held_).empty())
      SLUICE_TRY(parse_held([this](json::Members& members) { return take_event(members); }));
    held_.clear();
    return end + 1;
  }

  Result<> take_event(json::Members& members) {
    const std::string type = members.required_text("type");
    ended_ = type == "end";
    if (type != "output") return events_->on_event(type, members);
    const auto size = members.integer("bytes", 0, max_output);
    if (!size) members.refuse("bytes", "it is required");
    output_left_ = static_cast<std::size_t>(size.value_or(0));
    return {};
  }

  /// Parses the held bytes as JSON, and gives the members to `read`.
  Result<> parse_held(const AnswerReader& read) {
    const auto root = parser_.parse(held_).value_or(std::nullopt);
    if (!root) return not_a_sluice_server("something that is not JSON");
    json::Members members(*root);
    Result<> outcome = read(members);
    const auto failure = members.finish(json::Members::Unknown::Ignore);
    return failure ? not_a_sluice_server(failure->error.message) : outcome;
  }

  std::string peer_;
  const EventCall* events_;
  json::Parser parser_;
  std::string held_;
  std::size_t output_left_ = 0;
  bool is_problem_ = false;
  bool ended_ = false;
};

net::StreamRequest request_for(net::StreamRequest shared, const std::string& path) {
  shared.url += path;
  return shared;
}

void attach_json(net::StreamRequest& request, const std::string& body) {
  request.headers.emplace_back("Content-Type: application/json");
  request.body = body;
}

Result<std::string> only_cluster(const net::StreamRequest& api) {
  std::vector<std::string> names;
  const auto read = [&](json::Members& answer) -> Result<> {
    if (!answer.node("clusters")) answer.refuse("clusters", "it is required");
    for (auto& cluster : answer.objects("clusters")) names.push_back(cluster.required_text("name"));
    return {};
  };
  SLUICE_TRY(Receiver(api.peer, nullptr).run(request_for(api, "/clusters"), read));
  if (names.size() == 1) return names.front();
  if (names.empty()) return fail(Fault::Denied, "you may not read or write on any cluster there");
  return fail(Fault::Invalid, "the server has several clusters: choose {} with --cluster",
              join(names, " or "));
}

}  // namespace

Result<net::StreamRequest> address_server(const std::string& url,
                                          const std::optional<std::string>& authority_file) {
  const auto root = parse_root(url);
  if (!root) return fail(root.error().within("--server"));
  net::StreamRequest request{.url = *root};
  const std::string origin = net::url_origin(request.url).value_or("http://");
  const bool secure = origin.starts_with("https:");
  if (authority_file && !secure) return fail(Fault::Invalid, "--server-ca needs an https:// URL");
  request.peer = "server " + origin;
  request.direct = is_loopback(origin);
  request.trust = SLUICE_TRY(parse_flag("--server-ca", authority_file, read_trust))
                      .value_or(net::system_trust());
  request.trust_advice = "give its authority with --server-ca FILE";
  request.patience = SLUICE_TRY(parse_flag("$SLUICE_SERVER_TIMEOUT",
                                           variable("SLUICE_SERVER_TIMEOUT"), parse_duration))
                         .value_or(usual_patience);

  const auto token = variable("SLUICE_TOKEN");
  if (!token) return request;
  if (std::ranges::any_of(*token, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    return fail(Fault::Invalid,
                "$SLUICE_TOKEN holds a space, a control character or something else that no token "
                "has");
  }
  if (!secure && !request.direct) {
    return fail(Fault::Invalid,
                "$SLUICE_TOKEN was not sent, as it would go to {} unencrypted; use https://, or a "
                "tunnel to localhost",
                origin);
  }
  request.headers.push_back("Authorization: Bearer " + *token);
  return request;
}

Error error_of(json::Members& problem) {
  std::string detail = problem.required_text("detail");
  // Never `Cancelled`, which callers take for a stop of their own.
  switch (problem.integer("status").value_or(0)) {
    case 400:
      return {Fault::Invalid, std::move(detail)};
    case 401:
      return {Fault::Denied, detail + "; set $SLUICE_TOKEN to a token for this server"};
    case 403:
      return {Fault::Denied, std::move(detail)};
    case 404:
      return {Fault::NotFound, std::move(detail)};
    case 413:
    case 422:
      return {Fault::Limit, std::move(detail)};
    default:
      return {Fault::Unavailable, std::move(detail)};
  }
}

Result<Remote> Remote::open(const std::string& url, const std::optional<std::string>& cluster,
                            const std::optional<std::string>& authority_file) {
  if (cluster && cluster->empty()) return fail(Fault::Invalid, "--cluster: name the cluster");
  const net::StreamRequest api = SLUICE_TRY(address_server(url, authority_file));
  const std::string name = cluster ? *cluster : SLUICE_TRY(only_cluster(api));
  return Remote(request_for(api, "/clusters/" + net::url_encode(name)));
}

Result<> Remote::get(const std::string& path, const AnswerReader& read) const {
  return Receiver(base_.peer, nullptr).run(request_for(base_, path), read);
}

Result<> Remote::post(const std::string& path, const std::string& body,
                      const AnswerReader& read) const {
  auto request = request_for(base_, path);
  attach_json(request, body);
  return Receiver(base_.peer, nullptr).run(std::move(request), read);
}

Result<> Remote::stream(const EventCall& call) const {
  auto request = request_for(base_, call.path);
  request.on_tick = call.on_tick;
  request.upload = call.upload;
  if (call.upload) {
    request.headers.emplace_back("Content-Type: application/octet-stream");
  } else {
    attach_json(request, call.body);
  }
  return Receiver(base_.peer, &call).run(std::move(request), {});
}

void RemoteFlags::declare(Command& command) {
  command.option("--server", server, "URL",
                 "Go through a Sluice server, as the user of $SLUICE_TOKEN; --cluster then names "
                 "one of its clusters");
  command.option("--server-ca", authority_file, "FILE",
                 "The certificate authority of that server, if it is a private one");
}

Result<> RemoteFlags::check(const ConnectionFlags& connection) const {
  if (!server && authority_file) return fail(Fault::Invalid, "--server-ca needs --server URL");
  const std::pair<bool, std::string_view> direct[] = {
      {connection.brokers.has_value(), "-b"},
      {!connection.properties_files.empty(), "-F"},
      {!connection.properties.empty(), "-X"},
      {connection.registry.has_value(), "--registry"},
      {connection.config.has_value(), "--config"}};
  for (const auto& [given, name] : direct) {
    if (!server || !given) continue;
    return fail(Fault::Invalid,
                "{} does not go with --server: the server has its own way to its clusters", name);
  }
  return {};
}

Result<std::optional<Remote>> RemoteFlags::open(const ConnectionFlags& connection) const {
  SLUICE_TRY(check(connection));
  if (!server) return std::nullopt;
  return Remote::open(*server, connection.cluster, authority_file);
}

}  // namespace sluice::cli
