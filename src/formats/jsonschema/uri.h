#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::jsonschema {

/// The five parts of a URI reference (RFC 3986), as views of its text. Any text splits.
struct UriParts {
  explicit UriParts(std::string_view text);

  std::optional<std::string_view> scheme;
  std::optional<std::string_view> authority;
  std::string_view path;
  std::optional<std::string_view> query;
  std::optional<std::string_view> fragment;
};

/// What `reference` names when read at `base`, without its fragment. `base` may itself be relative,
/// as the names in a registry are.
std::string resolve_uri(std::string_view base, std::string_view reference);

/// The byte that a `%` and two hexadecimal digits at the start of `text` stand for.
std::optional<char> percent_escape(std::string_view text);

/// The fragment of `reference` with its escapes decoded. Empty when it has none.
std::string fragment_of(std::string_view reference);

}  // namespace sluice::jsonschema
