#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/json/build.h"
#include "base/json/node.h"
#include "base/json/parser.h"
#include "net/http/exchange.h"

// The Model Context Protocol's messages, for the server's endpoint and for `sluice mcp`.

namespace sluice::server {

/// The longest that a tool may be asked to read for. It sends nothing meanwhile.
inline constexpr std::chrono::minutes longest_tool_time(5);

/// The error codes of JSON-RPC, and those that the protocol adds.
enum class RpcCode {
  Parse = -32700,
  InvalidRequest = -32600,
  UnknownMethod = -32601,
  InvalidParams = -32602,
  Internal = -32603,
  HeaderMismatch = -32020,
  UnsupportedVersion = -32022,
};

/// One JSON-RPC message from a client. Its nodes last as long as the text and the parser do.
struct McpMessage {
  enum class Kind { NotJson, Invalid, Request, Notification, Response };

  static McpMessage parse(json::Parser& parser, std::string_view text);

  /// A member of `params`, unless it is null.
  [[nodiscard]] std::optional<json::Node> parameter(std::string_view name) const;
  /// A member of `params` that is a string, or else empty text.
  [[nodiscard]] std::string_view text(std::string_view name) const;

  /// The version that it states. From 2026-07-28 on each request does, and before that none.
  [[nodiscard]] std::optional<std::string_view> version() const;

  /// The headers that have to repeat parts of a request that states its version. The names are in
  /// lower case.
  [[nodiscard]] http::Pairs mirrored_headers() const;

  /// The responses to it.
  [[nodiscard]] json::Object success(const json::Object& result) const;
  [[nodiscard]] json::Object failure(RpcCode code, std::string_view message,
                                     const std::optional<json::Object>& data = {}) const;

  Kind kind = Kind::Invalid;
  /// As JSON.
  std::string id = "null";
  std::string method;
  std::optional<json::Node> params;
};

/// A request's id as JSON, in one spelling. Nothing if `node` cannot be an id.
std::optional<std::string> rpc_id(std::optional<json::Node> node);

}  // namespace sluice::server
