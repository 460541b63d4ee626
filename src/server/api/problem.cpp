#include "server/api/problem.h"

#include <algorithm>
#include <utility>

#include "engine/produce/warner.h"

namespace sluice::server {
namespace {

std::string_view title_of(int status) {
  constexpr std::pair<int, std::string_view> titles[] = {{400, "Bad Request"},
                                                         {401, "Unauthorized"},
                                                         {403, "Forbidden"},
                                                         {404, "Not Found"},
                                                         {405, "Method Not Allowed"},
                                                         {408, "Request Timeout"},
                                                         {409, "Conflict"},
                                                         {413, "Content Too Large"},
                                                         {422, "Unprocessable Content"},
                                                         {429, "Too Many Requests"},
                                                         {431, "Request Header Fields Too Large"},
                                                         {499, "Cancelled"},
                                                         {502, "Bad Gateway"},
                                                         {503, "Service Unavailable"}};
  const auto* const found =
      std::ranges::find(titles, status, [](const auto& each) { return each.first; });
  return found != std::end(titles) ? found->second : "Internal Server Error";
}

std::pair<int, const char*> kind_of(Fault fault) {
  switch (fault) {
    case Fault::Invalid:
      return {400, "invalid"};
    case Fault::Unsupported:
      return {400, "unsupported"};
    case Fault::Denied:
      return {403, "forbidden"};
    case Fault::NotFound:
      return {404, "not-found"};
    case Fault::Limit:
      return {422, "limit"};
    case Fault::Cancelled:
      return {499, "cancelled"};
    case Fault::Corrupt:
      return {502, "corrupt"};
    case Fault::Unavailable:
      return {503, "unavailable"};
    case Fault::Io:
      return {503, "audit"};
  }
  std::unreachable();
}

}  // namespace

Problem Problem::of(const Error& error) {
  const auto [status, code] = kind_of(error.fault);
  Problem problem{.status = status, .code = code, .detail = error.message};
  if (error.field(ErrorField::Code) == produce::lenient_option.member)
    problem.remedy = produce::lenient_option.member;
  return problem;
}

json::Object Problem::json() const {
  json::Object object;
  object.add("type", "urn:sluice:problem:" + code)
      .add("title", title_of(status))
      .add("status", status);
  object.add("detail", detail).add("code", code);
  if (!member.empty()) object.add("member", member);
  if (!remedy.empty()) object.add("remedy", remedy);
  return object;
}

http::HttpServerResponse Problem::response() const {
  http::Pairs headers{{"Content-Type", "application/problem+json"}};
  if (status == 401) headers.emplace_back("WWW-Authenticate", "Bearer");
  if (retry_after) headers.emplace_back("Retry-After", std::to_string(retry_after->count()));
  return {status, std::move(headers), json().text() + '\n'};
}

}  // namespace sluice::server
