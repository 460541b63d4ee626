#include "app/config/check.h"

#include <algorithm>

#include "app/config/mask_check.h"
#include "app/config/proxy.h"
#include "app/config/sections.h"
#include "base/core/strings.h"
#include "base/logging/log.h"
#include "net/core/listener.h"
#include "proxy/runtime/proxy.h"
#include "server/api/setup.h"
#include "server/store/store.h"

namespace sluice::config {
namespace {

using Level = Finding::Level;

/// Warns when the server would listen off loopback with no way to sign in. A damaged store is an
/// error. A missing or unreadable one is not, as a file is usually checked before its first user is
/// added, or on another machine.
Result<> check_sign_in(const server::ServerSettings& settings, const YamlNode& root,
                       std::vector<Finding>& findings) {
  const auto has_users = store::peek_for_users(settings.data_dir);
  if (!has_users && has_users.error().fault != Fault::Io) return fail(has_users.error());
  const YamlNode* const server = root.find("server");
  const YamlNode* const listen = server == nullptr ? nullptr : server->find("listen");
  if (listen == nullptr || settings.sign_in.proxy || net::is_loopback(settings.listen.host))
    return {};
  if (!has_users) {
    findings.push_back(
        {Level::Note, formatted("{}: this address needs a user, and {} was not checked for one: {}",
                                listen->origin, settings.data_dir, has_users.error().message)});
  } else if (!*has_users) {
    findings.push_back(
        {Level::Warning,
         formatted("{}: serve will refuse this address, which is not loopback, while {} has no "
                   "users; add one with `sluice user add`, or set server.sign_in.proxy",
                   listen->origin, settings.data_dir)});
  }
  return {};
}

/// Reads the server's settings, and checks `proxy:` too. A file with that section and no `server:`
/// may be for the proxy alone.
Result<server::ServerSettings> read_all(const YamlNode& root, const std::string& path) {
  if (SLUICE_TRY(proxy_section(root)) == nullptr) return read_settings(root, path);
  const proxy::ProxySettings settings = SLUICE_TRY(read_proxy_settings(root, path));
  SLUICE_TRY(proxy::Proxy::check(settings));
  const YamlNode* const server = root.find("server");
  if (server == nullptr) return read_settings(root, path, settings.listeners);
  server::ServerSettings served = SLUICE_TRY(read_settings(root, path));
  if (const auto apart = check_server_port(served.listen, settings); !apart) {
    const YamlNode* const listen = server->find("listen");
    return fail(apart.error().within((listen == nullptr ? server : listen)->origin));
  }
  return served;
}

Result<> insist_on_masks(const YamlNode& root, std::span<const mask::MaskPtr> masks,
                         std::span<const server::ClusterSettings> clusters) {
  std::vector<std::string> errors;
  for (auto& [level, message] : SLUICE_TRY(check_masks(root, masks, clusters, Depth::Brief))) {
    if (level == Level::Error) {
      errors.push_back(std::move(message));
    } else {
      (level == Level::Warning ? logging::warn : logging::info)(message);
    }
  }
  if (errors.empty()) return {};
  return fail(Fault::Invalid, "{}", join(errors, "; and "));
}

}  // namespace

Result<std::vector<Finding>> check_file(const std::string& path, NetworkUse network) {
  const YamlNode root = SLUICE_TRY(open_file(path));
  const auto setup = SLUICE_TRY(server::Setup::make(SLUICE_TRY(read_all(root, path))));
  const server::ServerSettings& settings = setup->settings;
  const Depth depth = network == NetworkUse::Use ? Depth::Full : Depth::Offline;
  std::vector<Finding> findings;
  SLUICE_TRY(check_sign_in(settings, root, findings));
  std::ranges::move(SLUICE_TRY(check_masks(root, settings.masks, settings.clusters, depth)),
                    std::back_inserter(findings));
  return findings;
}

Result<server::ServerSettings> read_checked_settings(const std::string& path) {
  const YamlNode root = SLUICE_TRY(open_file(path));
  server::ServerSettings settings = SLUICE_TRY(read_settings(root, path));
  SLUICE_TRY(insist_on_masks(root, settings.masks, settings.clusters));
  return settings;
}

Result<proxy::ProxySettings> read_checked_proxy_settings(const std::string& path) {
  const YamlNode root = SLUICE_TRY(open_file(path));
  proxy::ProxySettings settings = SLUICE_TRY(read_proxy_settings(root, path));
  std::vector<server::ClusterSettings> clusters;
  for (const proxy::ListenerSettings& listener : settings.listeners) {
    const proxy::UpstreamSettings& its = listener.cluster;
    const auto is_same = [&](const auto& each) { return each.place.cluster == its.place.cluster; };
    if (listener.masks && std::ranges::none_of(clusters, is_same)) {
      clusters.push_back({its.place, its.connection, its.serdes});
    }
  }
  SLUICE_TRY(insist_on_masks(root, settings.masks, clusters));
  return settings;
}

}  // namespace sluice::config
