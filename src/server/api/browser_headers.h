#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "net/http/exchange.h"
#include "server/api/settings.h"

// The headers that browsers send on their own (Host, Origin, Sec-Fetch-Site and Cookie), and the
// cookies that the server sets.

namespace sluice::server {

/// Whether `Host` is a loopback address or localhost. Nothing is looked up: whoever owns any other
/// name chooses what it stands for.
bool names_loopback(const http::HttpServerRequest& request);

/// Whether the request has an `Origin` other than the server's, which is `public_url` or else the
/// request's own `Host`.
bool has_foreign_origin(const http::HttpServerRequest& request, const ServerSettings& settings);

/// Whether `Sec-Fetch-Site` says that another origin's page made the request.
bool fetched_by_another_site(const http::HttpServerRequest& request);

/// The value of the session cookie, as a view into the request.
std::optional<std::string_view> session_id(const http::HttpServerRequest& request);

/// The `Set-Cookie` value for a session. With no id and no life, it removes the cookie.
std::string session_cookie(const http::HttpServerRequest& request, const ServerSettings& settings,
                           std::string_view id = {}, std::chrono::milliseconds life = {});

/// The cookie that marks a browser as having signed in before, as a view into the request.
std::string_view browser_mark(const http::HttpServerRequest& request);

/// The `Set-Cookie` value that gives a browser its `browser_mark`.
std::string browser_cookie(const http::HttpServerRequest& request, const ServerSettings& settings,
                           std::string_view mark);

}  // namespace sluice::server
