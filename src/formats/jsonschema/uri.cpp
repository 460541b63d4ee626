#include "formats/jsonschema/uri.h"

#include <charconv>
#include <vector>

#include "base/core/strings.h"

namespace sluice::jsonschema {
namespace {

/// Removes `mark` and what follows it, and gives the latter.
std::optional<std::string_view> take_after(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view after = text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

/// A relative path keeps the `..` at its front.
std::string without_dots(std::string_view path) {
  const bool rooted = path.starts_with('/');
  const std::vector<std::string_view> segments = split(path.substr(rooted ? 1 : 0), '/');
  std::vector<std::string> kept;
  for (const std::string_view segment : segments) {
    if (segment == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (segment != "." && (segment != ".." || !rooted)) {
      kept.emplace_back(segment);
    }
  }
  if (path.ends_with("/.") || path.ends_with("/..")) kept.emplace_back();
  return (rooted ? "/" : "") + join(kept, "/");
}

}  // namespace

UriParts::UriParts(std::string_view text) {
  fragment = take_after(text, '#');
  query = take_after(text, '?');
  if (const std::size_t colon = text.find(':'); colon < text.find('/')) {
    scheme = text.substr(0, colon);
    text.remove_prefix(colon + 1);
  }
  if (text.starts_with("//")) {
    authority = text.substr(2, text.find('/', 2) - 2);
    text.remove_prefix(2 + authority->size());
  }
  path = text;
}

std::string resolve_uri(std::string_view base, std::string_view reference) {
  const UriParts from(base);
  UriParts to(reference);
  std::string path(to.path);
  if (!to.scheme && !to.authority) {
    to.authority = from.authority;
    if (path.empty()) {
      path = from.path;
      if (!to.query) to.query = from.query;
    } else if (!path.starts_with('/')) {
      const bool is_bare_host = from.authority && from.path.empty();
      path.insert(0, is_bare_host ? "/" : from.path.substr(0, from.path.rfind('/') + 1));
    }
  }
  if (!to.scheme) to.scheme = from.scheme;

  std::string uri;
  if (to.scheme) uri = ascii_lower(*to.scheme) + ':';
  if (to.authority) uri.append("//").append(*to.authority);
  uri += without_dots(path);
  if (to.query) uri.append("?").append(*to.query);
  return uri;
}

std::optional<char> percent_escape(std::string_view text) {
  if (text.size() < 3 || text.front() != '%') return std::nullopt;
  unsigned char byte = 0;
  const char* const end = &text[2] + 1;
  if (std::from_chars(&text[1], end, byte, 16).ptr != end) return std::nullopt;
  return static_cast<char>(byte);
}

std::string fragment_of(std::string_view reference) {
  std::string decoded;
  for (auto rest = take_after(reference, '#').value_or(""); !rest.empty();) {
    const std::optional<char> byte = percent_escape(rest);
    decoded += byte.value_or(rest.front());
    rest.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

}  // namespace sluice::jsonschema
