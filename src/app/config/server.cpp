#include <algorithm>

#include "app/config/sections.h"
#include "base/core/strings.h"
#include "base/core/units.h"
#include "kafka/client/topic_names.h"

namespace sluice::config {
namespace {

/// A URL as a browser writes it in `Origin`: in lower case, and without the scheme's usual port.
Result<std::string> parse_origin(const std::string& text) {
  const std::string url = ascii_lower(text);
  const bool secure = url.starts_with("https://");
  const std::string scheme = secure ? "https://" : "http://";
  const std::uint16_t usual_port = secure ? 443 : 80;
  std::string_view rest = std::string_view(url).substr(std::min(scheme.size(), url.size()));
  if (rest.ends_with('/')) rest.remove_suffix(1);
  const auto address = net::parse_address(rest, usual_port);
  if (!url.starts_with(scheme) || !address) {
    return fail(Fault::Invalid, "expected https://HOST or https://HOST:PORT, with no path");
  }
  const std::string place = address->to_string();
  return scheme + (address->port == usual_port ? place.substr(0, place.rfind(':')) : place);
}

Result<std::string> parse_header(const std::string& text) {
  std::string name = ascii_lower(text);
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    return fail(Fault::Invalid, "expected a header's name, such as X-Forwarded-User");
  }
  return name;
}

Result<server::AuditCopy> read_audit(const YamlNode& node, const ValueReader& values,
                                     const std::vector<server::ClusterSettings>& clusters) {
  SLUICE_TRY(node.expect_keys({"cluster", "topic"}));
  std::vector<std::string> names;
  names.reserve(clusters.size());
  for (const auto& cluster : clusters) names.push_back(cluster.place.cluster);
  if (names.size() > 1) SLUICE_TRY(node.need("cluster"));
  server::AuditCopy copy{.cluster = names.front()};
  SLUICE_TRY(values.fill(node, "cluster", one_of(names, "cluster"), copy.cluster));
  const YamlNode& topic = *SLUICE_TRY(node.need("topic"));
  copy.topic = SLUICE_TRY(values.word(topic));
  if (!client::is_topic_name(copy.topic)) {
    return topic.refuse("may have only letters, digits, '.', '_' and '-'");
  }
  return copy;
}

Result<server::TrustedProxy> read_proxy(const YamlNode& node, const ValueReader& values,
                                        const access::Roles& roles) {
  SLUICE_TRY(node.expect_keys({"header", "from", "default_roles"}));
  server::TrustedProxy proxy;
  proxy.header = SLUICE_TRY(values.parsed(*SLUICE_TRY(node.need("header")), parse_header));
  SLUICE_TRY(node.need("from"));
  proxy.from = SLUICE_TRY(values.each_under(node, "from", net::Network::parse));
  proxy.default_roles = SLUICE_TRY(read_role_names(node, "default_roles", values, roles));
  return proxy;
}

Result<server::SignIn> read_sign_in(const YamlNode& node, const ValueReader& values,
                                    const access::Roles& roles) {
  SLUICE_TRY(node.expect_keys({"session_life", "proxy"}));
  server::SignIn sign_in;
  SLUICE_TRY(values.fill(node, "session_life", positive_duration, sign_in.session_life));
  if (const YamlNode* proxy = node.find("proxy")) {
    sign_in.proxy = SLUICE_TRY(read_proxy(*proxy, values, roles));
  }
  return sign_in;
}

/// The `server:` section, with its keys checked. An absent section is an empty one.
Result<const YamlNode*> server_section(const YamlNode& root) {
  static const YamlNode empty;
  const YamlNode* const node = root.find("server");
  if (node == nullptr) return &empty;
  SLUICE_TRY(
      node->expect_keys({"listen", "data_dir", "public_url", "tls", "audit", "sign_in", "limits"}));
  return node;
}

auto size_from(std::uint64_t least, std::string_view in_words) {
  return [=](const std::string& text) -> Result<std::uint64_t> {
    const std::uint64_t size = SLUICE_TRY(parse_size(text));
    if (size < least) return fail(Fault::Invalid, "expected at least {}", in_words);
    return size;
  };
}

/// Reads the ceiling `key`: the default, and the most that a read may ask for.
template <typename T, typename Parse>
Result<> read_ceiling(const YamlNode& limits, std::string_view key, const ValueReader& values,
                      const Parse& parse, std::optional<T>& usual, std::optional<T>& most) {
  const auto or_none = [&](const std::string& text) -> Result<std::optional<T>> {
    if (ascii_lower(text) == "none") return std::nullopt;
    auto value = parse(text);
    if (!value) return fail(Fault::Invalid, "{}, or none", value.error().message);
    return *value;
  };
  SLUICE_TRY(values.fill(limits, key, or_none, usual));
  if (const YamlNode* caps = limits.find("allow_up_to")) {
    SLUICE_TRY(caps->expect_keys({"max_scan", "max_time"}));
    SLUICE_TRY(values.fill(*caps, key, or_none, most));
  }
  if (!most || (usual && *usual <= *most)) return {};
  if (const YamlNode* given = limits.find(key)) return given->refuse("is above allow_up_to");
  usual = most;
  return {};
}

Result<server::ServerLimits> read_limits(const YamlNode& node, const ValueReader& values) {
  SLUICE_TRY(
      node.expect_keys({"max_scan", "max_time", "allow_up_to", "reads", "reads_per_user", "memory",
                        "disk", "index_disk", "max_record_body", "max_upload", "request_timeout"}));
  server::ServerLimits limits;
  SLUICE_TRY(read_ceiling(node, "max_scan", values, positive<std::uint64_t>, limits.usual.max_scan,
                          limits.allow_up_to.max_scan));
  SLUICE_TRY(read_ceiling(node, "max_time", values, positive_duration, limits.usual.max_time,
                          limits.allow_up_to.max_time));
  SLUICE_TRY(values.fill(node, "reads", positive<unsigned>, limits.reads));
  SLUICE_TRY(values.fill(node, "reads_per_user", positive<unsigned>, limits.reads_per_user));
  SLUICE_TRY(values.fill(node, "memory", size_from(mib, "1MiB"), limits.memory));
  const auto any_size = size_from(1, "1 byte");
  SLUICE_TRY(values.fill(node, "max_record_body", any_size, limits.max_record_body));
  SLUICE_TRY(values.fill(node, "max_upload", any_size, limits.max_upload));
  limits.disk = std::max(limits.disk, limits.max_upload);
  SLUICE_TRY(values.fill(node, "disk", any_size, limits.disk));
  if (limits.disk < limits.max_upload) {
    if (const YamlNode* given = node.find("max_upload")) return given->refuse("is above disk");
    limits.max_upload = limits.disk;
  }
  SLUICE_TRY(values.fill(node, "index_disk", any_size, limits.index_disk));
  SLUICE_TRY(values.fill(node, "request_timeout", positive_duration, limits.request_timeout));
  return limits;
}

}  // namespace

Result<net::Address> parse_listen(std::string_view text) {
  if (text.starts_with(':') ? !text.starts_with("::") : parse_integer<unsigned>(text).has_value()) {
    return fail(Fault::Invalid, "a port needs its host, as in 127.0.0.1:8080 or 0.0.0.0:8080");
  }
  const bool any_port =
      text.ends_with("]:0") || (text.ends_with(":0") && std::ranges::count(text, ':') == 1);
  if (any_port) text.remove_suffix(2);
  net::Address address = SLUICE_TRY(net::parse_address(text, server::ServerSettings().listen.port));
  if (any_port) address.port = 0;
  return address;
}

Result<http::TlsFiles> read_tls_files(const YamlNode& node, const ValueReader& values) {
  http::TlsFiles files;
  files.certificate = SLUICE_TRY(values.path(*SLUICE_TRY(node.need("certificate"))));
  files.key = SLUICE_TRY(values.path(*SLUICE_TRY(node.need("key"))));
  if (const auto loaded = http::load_credentials(files); !loaded) {
    return fail(loaded.error().within(node.origin));
  }
  return files;
}

Result<std::string> read_data_dir(const YamlNode& root, const ValueReader& values) {
  if (const YamlNode* given = SLUICE_TRY(server_section(root))->find("data_dir")) {
    return values.path(*given);
  }
  return (values.directory() / "sluice-data").string();
}

Result<> read_server(const YamlNode& root, const ValueReader& values,
                     server::ServerSettings& settings) {
  const YamlNode& node = *SLUICE_TRY(server_section(root));
  settings.data_dir = SLUICE_TRY(read_data_dir(root, values));
  SLUICE_TRY(values.fill(node, "listen", parse_listen, settings.listen));
  SLUICE_TRY(values.fill(node, "public_url", parse_origin, settings.public_url));
  if (const YamlNode* tls = node.find("tls")) {
    SLUICE_TRY(tls->expect_keys({"certificate", "key"}));
    settings.tls = SLUICE_TRY(read_tls_files(*tls, values));
  }
  if (const YamlNode* audit = node.find("audit")) {
    settings.audit_copy = SLUICE_TRY(read_audit(*audit, values, settings.clusters));
  }
  if (const YamlNode* sign_in = node.find("sign_in")) {
    settings.sign_in = SLUICE_TRY(read_sign_in(*sign_in, values, settings.roles));
  }
  if (const YamlNode* limits = node.find("limits")) {
    settings.limits = SLUICE_TRY(read_limits(*limits, values));
  }
  return {};
}

}  // namespace sluice::config
