#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/config/check.h"

namespace sluice::cli {
namespace {

using Level = config::Finding::Level;

struct ConfigCheckFlags {
  std::optional<std::string> file;
  bool offline = false;
};

Result<int> check(const ConfigCheckFlags& flags) {
  if (!flags.file) return fail(Fault::Invalid, "name a configuration file");
  const auto network = flags.offline ? config::NetworkUse::Skip : config::NetworkUse::Use;
  const auto findings = SLUICE_TRY(config::check_file(*flags.file, network));
  for (const auto& [level, message] : findings) {
    const char* const label = level == Level::Warning ? "warning: " : "note: ";
    say(level == Level::Error ? message : label + message);
  }
  if (std::ranges::contains(findings, Level::Error, &config::Finding::level)) return status_failed;
  say(*flags.file + " is valid");
  return status_done;
}

}  // namespace

CommandAction declare_config_check(Command& command) {
  auto flags = std::make_shared<ConfigCheckFlags>();
  command.argument("FILE", flags->file, "The YAML file");
  command.flag("--offline", flags->offline, "Ask no broker and no registry");
  command.examples({"sluice config check sluice.yaml"});
  return [flags] { return check(*flags); };
}

}  // namespace sluice::cli
