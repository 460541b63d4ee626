#include "server/api/console.h"

#include <algorithm>
#include <string>

#include "base/core/strings.h"
#include "server/api/problem.h"
#include "server/store/accounts_secrets.h"

namespace sluice::server {

/// A row of the table that tools/embed_console.sh writes. The last has no name.
struct ConsoleFile {
  const char* name;
  const char* plain;
  /// Where `plain` ends. It equals `end` for a file that is not worth compressing.
  const char* gzipped;
  const char* end;
};

/// Weak, because the unit tests link this layer without the console.
extern "C" [[gnu::weak]] const ConsoleFile sluice_console_files[];

namespace {

constexpr std::string_view nonce_mark = "STYLE_NONCE";

const ConsoleFile* find(std::string_view name) {
  for (const ConsoleFile* file = sluice_console_files; file != nullptr && file->name != nullptr;
       ++file) {
    if (file->name == name) return file;
  }
  return nullptr;
}

std::string type_of(std::string_view name) {
  constexpr std::pair<std::string_view, const char*> types[] = {
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".woff2", "font/woff2"}};
  for (const auto& [ending, type] : types) {
    if (name.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

bool accepts_gzip(const http::HttpServerRequest& request) {
  std::string accepted = ascii_lower(request.header("accept-encoding").value_or(""));
  std::erase(accepted, ' ');
  return std::ranges::any_of(split(accepted, ','), [](std::string_view coding) {
    constexpr std::string_view weighted = "gzip;q=";
    return coding == "gzip" || (coding.starts_with(weighted) &&
                                coding.find_first_not_of("0.", weighted.size()) != Bytes::npos);
  });
}

http::HttpServerResponse page(const ConsoleFile& file) {
  const std::string nonce = store::random_secret();
  std::string html(file.plain, file.gzipped);
  if (const auto at = html.find(nonce_mark); at != std::string::npos)
    html.replace(at, nonce_mark.size(), nonce);
  const std::string policy = formatted(
      "default-src 'none'; script-src 'self'; connect-src 'self'; worker-src 'self'; "
      "font-src 'self'; img-src 'self'; style-src 'self' 'nonce-{}'; base-uri 'none'; "
      "form-action 'none'; frame-ancestors 'none'",
      nonce);
  return {.headers = {{"Content-Type", "text/html; charset=utf-8"},
                      {"Content-Security-Policy", policy}},
          .body = std::move(html)};
}

http::HttpServerResponse asset(const ConsoleFile& file, const http::HttpServerRequest& request) {
  // An asset's name holds a hash of its content, so it may be cached for good.
  http::HttpServerResponse response{
      .headers = {{"Content-Type", type_of(file.name)},
                  {"Cache-Control", "public, max-age=31536000, immutable"},
                  {"Vary", "Accept-Encoding"}},
      .lasting = {file.plain, file.gzipped}};
  if (file.gzipped != file.end && accepts_gzip(request)) {
    response.headers.emplace_back("Content-Encoding", "gzip");
    response.lasting = {file.gzipped, file.end};
  }
  // A worker is bound by the policy of its own script, and not by the page's.
  if (std::string_view(file.name).ends_with(".js")) {
    response.headers.emplace_back(
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; connect-src 'self'; frame-ancestors 'none'");
  }
  return response;
}

}  // namespace

http::HttpServerResponse console_file(const http::HttpServerRequest& request) {
  const bool is_asset = !request.path.empty() && request.path.front() == "assets";
  const ConsoleFile* const file = find(is_asset ? join(request.path, "/") : "index.html");
  if (file == nullptr) {
    return Problem{.status = 404, .code = "not-found", .detail = "the console has no such file"}
        .response();
  }
  return is_asset ? asset(*file, request) : page(*file);
}

}  // namespace sluice::server
