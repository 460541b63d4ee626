#include "proxy/runtime/token_name.h"

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/json/parser.h"

namespace sluice::proxy {

std::optional<std::string> name_in_token(std::string_view token, const std::string& claim) {
  const auto parts = split(token, '.');
  if (parts.size() != 3) return std::nullopt;
  const auto payload = base64_decode(parts[1]);
  if (!payload) return std::nullopt;
  json::Parser parser;
  const auto claims = parser.parse(*payload).value_or(std::nullopt);
  if (!claims || claims->kind() != json::Kind::Object) return std::nullopt;

  std::optional<std::string> name;
  for (const json::Node value : claims->children()) {
    if (value.name().text() != claim) continue;
    // Parsers differ on which of two members counts.
    if (name || value.kind() != json::Kind::String) return std::nullopt;
    name = value.text();
  }
  // One of Kafka's validators trims the name, and another does not.
  if (!name || name->empty() || trim(*name) != *name) return std::nullopt;
  return name;
}

}  // namespace sluice::proxy
