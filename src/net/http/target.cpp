#include "net/http/target.h"

#include <simdutf.h>
#include <algorithm>

#include <boost/url/authority_view.hpp>
#include <boost/url/parse.hpp>

#include "base/core/strings.h"

namespace sluice::http {
namespace {

namespace urls = boost::urls;

constexpr std::ptrdiff_t max_pieces = 100;

Result<std::string> decoded(urls::pct_string_view text, bool plus_is_space) {
  urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  std::string plain = text.decode(options);
  // A name that a C library would cut short could pass one check and mean something else later.
  if (plain.contains('\0') || !simdutf::validate_utf8(plain.data(), plain.size())) {
    return fail(Fault::Invalid, "the request's target has a NUL, or is not UTF-8");
  }
  return plain;
}

}  // namespace

Result<std::string_view> read_target(std::string_view target, HttpServerRequest& request) {
  const bool whole = !target.starts_with('/');
  const auto url = whole ? urls::parse_absolute_uri(target) : urls::parse_origin_form(target);
  const auto is_web = [](urls::scheme scheme) {
    return scheme == urls::scheme::http || scheme == urls::scheme::https;
  };
  if (!url || (whole && !(is_web(url->scheme_id()) && is_authority(url->encoded_authority())))) {
    return fail(Fault::Invalid,
                "the request's target is not a path, or has a character that needs %-encoding");
  }
  const std::string_view path = url->encoded_path();
  if (std::ranges::count(path, '/') > max_pieces ||
      std::cmp_greater(url->encoded_params().size(), max_pieces)) {
    return fail(Fault::Invalid, "the request's target has more than {} segments or parameters",
                max_pieces);
  }
  if (path.size() > 1) {
    for (const std::string_view segment : split(path.substr(1), '/')) {
      request.path.push_back(SLUICE_TRY(decoded(segment, false)));
    }
  }
  for (const auto parameter : url->encoded_params()) {
    if (parameter.key.empty() && !parameter.has_value) continue;
    std::string name = SLUICE_TRY(decoded(parameter.key, true));
    request.query.emplace_back(std::move(name), SLUICE_TRY(decoded(parameter.value, true)));
  }
  return whole ? std::string_view(url->encoded_authority()) : std::string_view();
}

bool is_authority(std::string_view text) {
  const auto authority = urls::parse_authority(text);
  return authority && !authority->has_userinfo() && !authority->encoded_host().empty();
}

}  // namespace sluice::http
