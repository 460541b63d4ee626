#include "server/api/browser_headers.h"

#include "base/core/strings.h"

namespace sluice::server {
namespace {

constexpr std::string_view session_start = "sluice_session=";
constexpr std::string_view browser_start = "sluice_browser=";

/// A URL's origin as browsers spell it: in lower case, with no path and no default port.
std::string origin_of(std::string_view url) {
  std::string origin = ascii_lower(url);
  const std::size_t scheme_end = origin.find("://");
  if (scheme_end == std::string::npos) return origin;
  origin.resize(std::min(origin.find('/', scheme_end + 3), origin.size()));
  const std::string_view usual_port = origin.starts_with("https:") ? ":443" : ":80";
  if (origin.ends_with(usual_port)) origin.resize(origin.size() - usual_port.size());
  return origin;
}

std::string own_origin(const http::HttpServerRequest& request, const ServerSettings& settings) {
  return origin_of(settings.public_url.value_or(
      formatted("{}://{}", request.tls ? "https" : "http", request.header("host").value_or(""))));
}

std::optional<std::string_view> find_cookie(const http::HttpServerRequest& request,
                                            std::string_view start) {
  for (const auto& [name, value] : request.headers) {
    if (name != "cookie") continue;
    for (const std::string_view piece : split(value, ';')) {
      const std::string_view cookie = trim(piece);
      if (cookie.starts_with(start)) return cookie.substr(start.size());
    }
  }
  return std::nullopt;
}

std::string attributes(const http::HttpServerRequest& request, const ServerSettings& settings,
                       std::chrono::milliseconds life) {
  const bool secure = request.tls || own_origin(request, settings).starts_with("https:");
  return formatted("Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}",
                   std::chrono::ceil<std::chrono::seconds>(life).count(), secure ? "; Secure" : "");
}

}  // namespace

bool names_loopback(const http::HttpServerRequest& request) {
  static const auto ipv4 = net::Network::parse("127.0.0.0/8");
  static const auto ipv6 = net::Network::parse("::1");
  const auto address = net::parse_address(request.header("host").value_or(""), 80);
  if (!address) return false;
  const std::string host = ascii_lower(address->host);
  return host == "localhost" || ipv4->holds(host) || ipv6->holds(host);
}

bool has_foreign_origin(const http::HttpServerRequest& request, const ServerSettings& settings) {
  const auto origin = request.header("origin");
  return origin && origin_of(*origin) != own_origin(request, settings);
}

bool fetched_by_another_site(const http::HttpServerRequest& request) {
  // "same-site" is another origin too, such as another port of localhost.
  const std::string_view site = request.header("sec-fetch-site").value_or("none");
  return site != "none" && site != "same-origin";
}

std::optional<std::string_view> session_id(const http::HttpServerRequest& request) {
  return find_cookie(request, session_start);
}

std::string session_cookie(const http::HttpServerRequest& request, const ServerSettings& settings,
                           std::string_view id, std::chrono::milliseconds life) {
  return formatted("{}{}; {}", session_start, id, attributes(request, settings, life));
}

std::string_view browser_mark(const http::HttpServerRequest& request) {
  return find_cookie(request, browser_start).value_or("");
}

std::string browser_cookie(const http::HttpServerRequest& request, const ServerSettings& settings,
                           std::string_view mark) {
  return formatted("{}{}; {}", browser_start, mark,
                   attributes(request, settings, std::chrono::days(365)));
}

}  // namespace sluice::server
