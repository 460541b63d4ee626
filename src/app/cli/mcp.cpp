#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/mcp_relay.h"
#include "app/cli/remote.h"
#include "app/cli/signals.h"
#include "base/json/parser.h"
#include "net/core/http.h"
#include "server/api/mcp/message.h"
#include "server/api/private_api.h"

namespace sluice::cli {
namespace {

constexpr std::size_t largest_mcp_answer = 64 * mib;

struct McpFlags {
  ConnectionFlags connection;
  RemoteFlags remote;
};

/// The JSON-RPC response in an HTTP answer. A problem, such as a wrong token's, is an error.
Result<std::string> rpc_response(std::string_view type, std::string body) {
  json::Parser parser;
  const auto root = parser.parse(body).value_or(std::nullopt);
  if (root) {
    json::Members members(*root);
    if (type == "application/problem+json") return fail(error_of(members));
    if (members.has("jsonrpc")) return body;
  }
  return fail(Fault::Corrupt, "it does not answer as a Sluice server does; check the URL");
}

Result<std::string> post_to_server(net::StreamRequest request, std::string_view message,
                                   const http::Pairs& headers, const http::GiveUp& cancelled) {
  request.headers.emplace_back("Content-Type: application/json");
  request.headers.emplace_back("Accept: application/json, text/event-stream");
  for (const auto& [name, value] : headers)
    request.headers.push_back(formatted("{}: {}", name, value));
  request.body = message;
  std::string type;
  std::string body;
  request.on_head = [&](long /*status*/, std::string_view given) -> Result<> {
    type = given;
    return {};
  };
  request.on_body = [&](Bytes piece) -> Result<bool> {
    if (body.append(piece).size() <= largest_mcp_answer) return true;
    return fail(Fault::Limit, "{}: its answer is too long", request.peer);
  };
  request.on_tick = [&]() -> Result<> {
    if (cancelled()) return fail(Fault::Cancelled, "the request was cancelled");
    return {};
  };
  SLUICE_TRY(net::stream_http(request));
  return rpc_response(type, std::move(body)).transform_error([&](const Error& error) {
    return error.within(request.peer);
  });
}

Result<McpEndpoint> server_endpoint(const McpFlags& flags) {
  net::StreamRequest base =
      SLUICE_TRY(address_server(*flags.remote.server, flags.remote.authority_file));
  base.url += "/mcp";
  if (const auto& cluster = flags.connection.cluster)
    base.url += "?cluster=" + net::url_encode(*cluster);
  base.patience += server::longest_tool_time;
  return McpEndpoint(std::bind_front(post_to_server, std::move(base)));
}

/// The same tools in this process, with its user's own access to the cluster.
Result<McpEndpoint> cluster_endpoint(const ConnectionFlags& flags) {
  ClusterChoice choice = SLUICE_TRY(flags.resolve());
  const std::shared_ptr<server::PrivateApi> api =
      SLUICE_TRY(server::PrivateApi::open({.place = {flags.cluster.value_or("default")},
                                           .connection = std::move(choice.settings),
                                           .serdes = std::move(choice.serdes)}));
  return McpEndpoint([api](std::string_view message, const http::Pairs& headers,
                           const http::GiveUp& cancelled) -> Result<std::string> {
    http::HttpServerResponse answer = SLUICE_TRY(
        api->ask({.method = "POST", .path = {"mcp"}, .headers = headers}, message, cancelled));
    const auto type =
        std::ranges::find(answer.headers, "Content-Type", &http::Pairs::value_type::first);
    return rpc_response(type != answer.headers.end() ? type->second : "", std::move(answer.body));
  });
}

Result<int> serve_assistant(const McpFlags& flags) {
  SLUICE_TRY(flags.remote.check(flags.connection));
  catch_signals();
  catch_hangup();
  const McpEndpoint endpoint =
      SLUICE_TRY(flags.remote.server ? server_endpoint(flags) : cluster_endpoint(flags.connection));
  SLUICE_TRY(relay_standard_input(endpoint));
  return status_done;
}

}  // namespace

CommandAction declare_mcp(Command& command) {
  auto flags = std::make_shared<McpFlags>();
  flags->connection.declare(command);
  flags->remote.declare(command);
  command.examples({"sluice mcp --server http://127.0.0.1:8080", "sluice mcp -b localhost:9092"});
  return [flags] { return serve_assistant(*flags); };
}

}  // namespace sluice::cli
