#pragma once

#include <string>

#include "sluice/result.h"
#include "sluice/setting.h"

namespace sluice::config {

using YamlNode = Setting;

/// `text` is UTF-8; `path` names it in errors.
Result<YamlNode> parse_yaml(const std::string& text, const std::string& path);

}  // namespace sluice::config
