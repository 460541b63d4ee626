#pragma once

#include <string>
#include <vector>

#include "app/config/finding.h"
#include "proxy/runtime/settings.h"
#include "server/api/settings.h"
#include "sluice/result.h"

namespace sluice::config {

enum class NetworkUse { Use, Skip };

/// Fails on what `sluice serve` or `sluice proxy` would refuse in the file's text. Then it holds
/// each mask against its topics. Each message starts with the file and line.
Result<std::vector<Finding>> check_file(const std::string& path, NetworkUse network);

/// The settings for a start or a reload. They fail on the errors that `check_file` finds in the
/// masks, as far as a few seconds can tell, and log its warnings and what was not checked.
Result<server::ServerSettings> read_checked_settings(const std::string& path);
Result<proxy::ProxySettings> read_checked_proxy_settings(const std::string& path);

}  // namespace sluice::config
