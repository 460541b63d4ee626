#include <algorithm>

#include "app/config/proxy.h"
#include "app/config/sections.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "kafka/client/topic_names.h"

namespace sluice::config {
namespace {

using Kind = YamlNode::Kind;

/// A listener's or a filter's name, which has to be safe in log lines and metric labels.
Result<std::string> plain_name(const std::string& text) {
  if (client::is_topic_name(text)) return text;
  return fail(Fault::Invalid, "a name has only letters, digits, '.', '_' and '-'");
}

Result<bool> is_optional(const std::string& text) {
  if (text == "required" || text == "optional") return text == "optional";
  return fail(Fault::Invalid, "expected required or optional");
}

Result<bool> is_shared(const std::string& text) {
  if (text == "shared") return true;
  return fail(Fault::Invalid, "write shared, or leave it out");
}

Result<bool> applies_masks(const std::string& text) {
  const std::string word = ascii_lower(text);
  if (word == "true" || word == "false") return word == "true";
  return fail(Fault::Invalid,
              "expected true or false; the rules go in the file's own masks section");
}

/// A listener's `tls` section. Null when it has none, or says `tls: false`.
const YamlNode* tls_of(const YamlNode& listener) {
  const YamlNode* const tls = listener.find("tls");
  return tls != nullptr && ascii_lower(tls->scalar) == "false" ? nullptr : tls;
}

Result<proxy::ListenerTls> read_tls(const YamlNode& node, const ValueReader& values) {
  const http::TlsFiles files = SLUICE_TRY(read_tls_files(node, values));
  proxy::ListenerTls tls{.certificate = files.certificate, .key = files.key};
  if (const YamlNode* authority = node.find("client_ca")) {
    tls.client_ca = SLUICE_TRY(values.path(*authority));
    const auto read = read_file(*tls.client_ca);
    if (!read) return fail(read.error().within(authority->origin));
  } else if (const YamlNode* demand = node.find("client_certificate")) {
    return demand->refuse("needs client_ca, which says whose certificates to trust");
  }
  SLUICE_TRY(values.fill(node, "client_certificate", is_optional, tls.client_certificate_optional));
  return tls;
}

Result<> read_addresses(const YamlNode& node, const ValueReader& values,
                        proxy::ListenerSettings& listener) {
  SLUICE_TRY(values.fill(node, "listen", parse_host_and_port, listener.listen));
  SLUICE_TRY(values.fill(node, "advertise", parse_advertise, listener.advertise));
  if (listener.routes_by_sni() && tls_of(node) == nullptr) {
    return node.find("advertise")->refuse("has {node}, which routes by TLS SNI, so it needs tls");
  }
  const YamlNode* const ids = node.find("node_ids");
  if (ids == nullptr) return {};
  if (listener.routes_by_sni()) {
    return ids->refuse("is not needed: with {node} in advertise, all brokers share one port");
  }
  listener.node_ids.clear();
  for (const YamlNode& item : SLUICE_TRY(ids->items())) {
    SLUICE_TRY(values.parsed(item, [&](const std::string& text) {
      return add_node_ids(text, listener.node_ids).transform([] { return true; });
    }));
  }
  return {};
}

Result<> read_identity(const YamlNode& node, const ValueReader& values, const access::Roles& roles,
                       proxy::ListenerSettings& listener) {
  SLUICE_TRY(values.fill(node, "upstream_identity", is_shared, listener.shared_identity));
  if (const YamlNode* claim = node.find("principal_claim")) {
    listener.principal_claim = SLUICE_TRY(values.word(*claim));
  }
  listener.default_roles = SLUICE_TRY(read_role_names(node, "default_roles", values, roles));
  const YamlNode* const principals = node.find("principals");
  listener.gives_roles = principals != nullptr || node.find("default_roles") != nullptr;
  if (principals == nullptr) return {};
  for (const YamlNode& principal : principals->children) {
    if (principal.key.empty()) {
      return fail(Fault::Invalid, "{}: a principal needs a name", principal.origin);
    }
    listener.principals[principal.key] =
        SLUICE_TRY(read_role_names(*principals, principal.key, values, roles));
  }
  return {};
}

Result<> put_variables_in(YamlNode& node, const ValueReader& values) {
  if (node.kind == Kind::Scalar) node.scalar = SLUICE_TRY(values.text(node));
  for (YamlNode& child : node.children) SLUICE_TRY(put_variables_in(child, values));
  return {};
}

Result<std::vector<proxy::FilterSettings>> read_filters(const YamlNode& list,
                                                        const ValueReader& values) {
  std::vector<proxy::FilterSettings> filters;
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::contains(filters, name, &proxy::FilterSettings::name);
  };
  for (const YamlNode& node : list.children) {
    proxy::FilterSettings filter{.settings = node};
    SLUICE_TRY(values.fill(node, "type", plain_name, filter.type));
    SLUICE_TRY(values.fill(node, "name", plain_name, filter.name));
    if (!filter.name.empty() && is_taken(filter.name)) {
      return node.find("name")->refuse("is that of an earlier filter");
    }
    // So that a factory's complaint reads "line 7: view needs topics".
    filter.settings.key = filter.type;
    std::erase_if(filter.settings.children,
                  [](const YamlNode& child) { return child.key == "type" || child.key == "name"; });
    SLUICE_TRY(put_variables_in(filter.settings, values));
    filters.push_back(std::move(filter));
  }
  for (proxy::FilterSettings& filter : filters) {
    if (!filter.name.empty()) continue;
    std::string name = filter.type;
    for (int number = 2; is_taken(name); ++number) name = formatted("{}-{}", filter.type, number);
    filter.name = std::move(name);
  }
  return filters;
}

}  // namespace

Result<> check_listener_form(const YamlNode& node) {
  SLUICE_TRY(node.expect_keys({"name", "cluster", "listen", "node_ids", "advertise", "tls",
                               "upstream_identity", "principals", "default_roles",
                               "principal_claim", "masks", "filters"}));
  if (node.find("name") == nullptr || node.find("listen") == nullptr) {
    return node.refuse("needs a name and listen in each listener");
  }
  if (const YamlNode* tls = tls_of(node)) {
    SLUICE_TRY(tls->expect_keys({"certificate", "key", "client_ca", "client_certificate"}));
  }
  if (const YamlNode* principals = node.find("principals")) SLUICE_TRY(principals->expect_map());
  const YamlNode* const filters = node.find("filters");
  if (filters == nullptr || filters->kind == Kind::Null) return {};
  if (filters->kind != Kind::List) return filters->refuse("must be a list such as [{type: log}]");
  for (const YamlNode& filter : filters->children) {
    if (filter.kind != Kind::Map || filter.find("type") == nullptr) {
      return filter.refuse("needs a type in each filter, as in {type: log}");
    }
  }
  return {};
}

Result<proxy::ListenerSettings> read_listener(const YamlNode& node, const ValueReader& values,
                                              const proxy::ProxySettings& others) {
  proxy::ListenerSettings listener;
  SLUICE_TRY(values.fill(node, "name", plain_name, listener.name));
  if (std::ranges::contains(others.listeners, listener.name, &proxy::ListenerSettings::name)) {
    return node.find("name")->refuse("is that of an earlier listener");
  }
  SLUICE_TRY(read_addresses(node, values, listener));
  if (const auto fits = check_ports(listener, others); !fits) {
    return fail(fits.error().within(node.find("listen")->origin));
  }
  if (const YamlNode* tls = tls_of(node)) listener.tls = SLUICE_TRY(read_tls(*tls, values));
  listener.declines_tls = !listener.tls && node.find("tls") != nullptr;
  SLUICE_TRY(read_identity(node, values, others.roles, listener));
  if (const YamlNode* filters = node.find("filters")) {
    listener.filters = SLUICE_TRY(read_filters(*filters, values));
  }
  SLUICE_TRY(values.fill(node, "masks", applies_masks, listener.masks));
  if (!listener.masks &&
      std::ranges::contains(listener.filters, "mask", &proxy::FilterSettings::type)) {
    return node.find("masks")->refuse("is false, and the listener has a mask filter; remove one");
  }
  return listener;
}

}  // namespace sluice::config
