#pragma once

#include <string>
#include <vector>

#include "app/config/finding.h"
#include "proxy/runtime/settings.h"
#include "server/api/settings.h"
#include "sluice/result.h"

namespace sluice::config {

enum class NetworkUse { Use, Skip };

/// Fails on what `sluice serve` or `sluice proxy` would refuse in the file's text, and then
/// compares each mask with its topics. Each message starts with the file and line.
Result<std::vector<Finding>> check_file(const std::string& path, NetworkUse network);

/// The settings for a start or a reload. Both functions check the masks as `check_file` does, but
/// for only a few seconds. They fail on errors, and log warnings and notes.
Result<server::ServerSettings> read_checked_settings(const std::string& path);
Result<proxy::ProxySettings> read_checked_proxy_settings(const std::string& path);

}  // namespace sluice::config
