#pragma once

#include <string>
#include <vector>

namespace sluice::cli::completions {

/// The kind of value that a flag or a positional argument takes.
enum class ValueInfo { None, Text, File, Folder };

struct Flag {
  /// With their dashes.
  std::vector<std::string> names;
  std::string help;
  ValueInfo value = ValueInfo::None;
};

struct SubcommandInfo {
  std::string name;
  std::string summary;
};

/// The program, a group of commands, or a command.
struct CommandInfo {
  /// The words that lead here, such as "sluice user add".
  std::string path;
  std::vector<SubcommandInfo> members;
  std::vector<Flag> flags;
  ValueInfo argument = ValueInfo::None;
};

std::string bash_script(const std::vector<CommandInfo>& commands);
std::string zsh_script(const std::vector<CommandInfo>& commands);
std::string fish_script(const std::vector<CommandInfo>& commands);

}  // namespace sluice::cli::completions
