#include "net/http/exchange.h"

#include <algorithm>

namespace sluice::http {

std::optional<std::string_view> HttpServerRequest::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Pairs::value_type::first);
  if (found == headers.end()) return std::nullopt;
  return found->second;
}

}  // namespace sluice::http
