#include "server/api/mcp/message.h"

#include <algorithm>
#include <utility>

#include "base/core/base64.h"

namespace sluice::server {
namespace {

std::optional<json::Node> member_of(std::optional<json::Node> object, std::string_view name) {
  if (!object || object->kind() != json::Kind::Object) return std::nullopt;
  for (const json::Node child : object->children()) {
    if (child.name().text() == name) return child;
  }
  return std::nullopt;
}

std::optional<std::string_view> string_in(std::optional<json::Node> node) {
  if (!node || node->kind() != json::Kind::String) return std::nullopt;
  return node->text();
}

/// The protocol's way to put any text in a header.
std::string header_value(std::string_view text) {
  const auto is_plain = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (std::ranges::all_of(text, is_plain) && !text.starts_with("=?")) return std::string(text);
  return formatted("=?base64?{}?=", base64_encode(text));
}

}  // namespace

std::optional<std::string> rpc_id(std::optional<json::Node> node) {
  if (node && node->kind() == json::Kind::Number) return std::string(node->text());
  const auto text = string_in(node);
  if (!text) return std::nullopt;
  std::string quoted;
  json::append_string(quoted, *text);
  return quoted;
}

McpMessage McpMessage::parse(json::Parser& parser, std::string_view text) {
  const auto root = parser.parse(text).value_or(std::nullopt);
  if (!root) return {.kind = Kind::NotJson};
  const auto given_id = member_of(root, "id");
  const auto valid_id = rpc_id(given_id);
  const auto name = string_in(member_of(root, "method"));
  McpMessage message{.id = valid_id.value_or("null"),
                     .method = std::string(name.value_or("")),
                     .params = member_of(root, "params")};
  if (string_in(member_of(root, "jsonrpc")) != "2.0") return message;
  if (!name) {
    if (member_of(root, "result") || member_of(root, "error")) message.kind = Kind::Response;
  } else if (!given_id) {
    message.kind = Kind::Notification;
  } else if (valid_id) {
    message.kind = Kind::Request;
  }
  return message;
}

std::optional<json::Node> McpMessage::parameter(std::string_view name) const {
  const auto found = member_of(params, name);
  return found && found->kind() != json::Kind::Null ? found : std::nullopt;
}

std::string_view McpMessage::text(std::string_view name) const {
  return string_in(parameter(name)).value_or("");
}

std::optional<std::string_view> McpMessage::version() const {
  return string_in(member_of(parameter("_meta"), "io.modelcontextprotocol/protocolVersion"));
}

http::Pairs McpMessage::mirrored_headers() const {
  http::Pairs headers;
  const auto stated = version();
  if (!stated) return headers;
  headers.emplace_back("mcp-protocol-version", header_value(*stated));
  headers.emplace_back("mcp-method", header_value(method));
  if (method == "tools/call" && !text("name").empty())
    headers.emplace_back("mcp-name", header_value(text("name")));
  return headers;
}

json::Object McpMessage::success(const json::Object& result) const {
  return json::Object().add("jsonrpc", "2.0").add("id", json::Raw{id}).add("result", result);
}

json::Object McpMessage::failure(RpcCode code, std::string_view message,
                                 const std::optional<json::Object>& data) const {
  json::Object error;
  error.add("code", std::to_underlying(code)).add("message", message).add_if("data", data);
  return json::Object().add("jsonrpc", "2.0").add("id", json::Raw{id}).add("error", error);
}

}  // namespace sluice::server
