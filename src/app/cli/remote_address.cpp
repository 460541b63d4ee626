#include "app/cli/remote_address.h"

#include <algorithm>
#include <cstdlib>

#include "app/cli/flag_values.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "base/core/units.h"
#include "net/core/address.h"
#include "net/core/http.h"
#include "net/core/network.h"

namespace sluice::cli {
namespace {

constexpr std::string_view api_root = "/api/v1";
constexpr std::chrono::milliseconds usual_patience = std::chrono::seconds(60);

/// An environment variable, trimmed, and without the byte order mark of a file that it came from.
std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);
  std::string_view text = value != nullptr ? value : "";
  if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  text = trim(text);
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

Result<std::string> parse_root(std::string_view url) {
  url = trim(url);
  const std::string lower = ascii_lower(url);
  if (!(lower.starts_with("http://") || lower.starts_with("https://")) ||
      !net::url_origin(std::string(url))) {
    return fail(Fault::Invalid, "expected a URL such as https://sluice.example.org");
  }
  if (url.find_first_of("@?#") != std::string_view::npos) {
    return fail(Fault::Invalid,
                "the URL takes no login, query or fragment; a token goes in $SLUICE_TOKEN");
  }
  while (url.ends_with('/')) url.remove_suffix(1);
  return formatted("{}{}", url, url.ends_with(api_root) ? "" : api_root);
}

bool is_loopback(std::string_view origin) {
  const auto address = net::parse_address(origin.substr(origin.find("://") + 3), 0);
  const auto within = [&](const char* block) {
    return net::Network::parse(block)->holds(address->host);
  };
  return address && (address->host == "localhost" || within("127.0.0.0/8") || within("::1"));
}

Result<net::Trust> read_trust(const std::string& path) {
  const auto store = SLUICE_TRY(net::read_key_store(SLUICE_TRY(read_file(path)), {}));
  return net::Trust{.pem = SLUICE_TRY(net::trusted_certificates(store))};
}

}  // namespace

Result<net::StreamRequest> address_server(const std::string& url,
                                          const std::optional<std::string>& authority_file) {
  const auto root = parse_root(url);
  if (!root) return fail(root.error().within("--server"));
  net::StreamRequest request{.url = *root};
  const std::string origin = net::url_origin(request.url).value_or("http://");
  const bool secure = origin.starts_with("https:");
  if (authority_file && !secure) return fail(Fault::Invalid, "--server-ca needs an https:// URL");
  request.peer = "server " + origin;
  request.direct = is_loopback(origin);
  request.trust = SLUICE_TRY(parse_flag("--server-ca", authority_file, read_trust))
                      .value_or(net::system_trust());
  request.trust_advice = "give its authority with --server-ca FILE";
  request.patience = SLUICE_TRY(parse_flag("$SLUICE_SERVER_TIMEOUT",
                                           variable("SLUICE_SERVER_TIMEOUT"), parse_duration))
                         .value_or(usual_patience);

  const auto token = variable("SLUICE_TOKEN");
  if (!token) return request;
  if (std::ranges::any_of(*token, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    return fail(Fault::Invalid,
                "$SLUICE_TOKEN holds a space, a control character or something else that no token "
                "has");
  }
  if (!secure && !request.direct) {
    return fail(Fault::Invalid,
                "$SLUICE_TOKEN was not sent, as it would go to {} unencrypted; use https://, or a "
                "tunnel to localhost",
                origin);
  }
  request.headers.push_back("Authorization: Bearer " + *token);
  return request;
}

}  // namespace sluice::cli
