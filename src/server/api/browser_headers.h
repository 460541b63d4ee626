#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "net/http/exchange.h"
#include "server/api/settings.h"

// What browsers send on their own, and what they are sent.

namespace sluice::server {

/// Whether `Host` is a loopback address or localhost. Nothing is looked up: whoever owns any other
/// name chooses what it stands for.
bool names_loopback(const http::HttpServerRequest& request);

/// Whether there is an `Origin`, and it is not `public_url`'s, or without one the request's own.
bool has_foreign_origin(const http::HttpServerRequest& request, const ServerSettings& settings);

/// Whether `Sec-Fetch-Site` says that another origin's page made the request.
bool fetched_by_another_site(const http::HttpServerRequest& request);

/// It views the request.
std::optional<std::string_view> session_id(const http::HttpServerRequest& request);

/// A value for `Set-Cookie`. With no id and no life, it removes the cookie.
std::string session_cookie(const http::HttpServerRequest& request, const ServerSettings& settings,
                           std::string_view id = {}, std::chrono::milliseconds life = {});

/// What a browser that has signed in before was given to show for it. It views the request.
std::string_view browser_mark(const http::HttpServerRequest& request);

/// A value for `Set-Cookie`.
std::string browser_cookie(const http::HttpServerRequest& request, const ServerSettings& settings,
                           std::string_view mark);

}  // namespace sluice::server
