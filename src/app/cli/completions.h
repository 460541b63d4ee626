#pragma once

#include <string>
#include <vector>

namespace sluice::cli::completions {

/// What follows a flag, or stands as an argument.
enum class Value { None, Text, File, Folder };

struct Flag {
  /// With their dashes.
  std::vector<std::string> names;
  std::string help;
  Value value = Value::None;
};

struct Member {
  std::string name;
  std::string summary;
};

/// The program, a group of commands, or a command.
struct Place {
  /// The words that lead here, such as "sluice user add".
  std::string path;
  std::vector<Member> members;
  std::vector<Flag> flags;
  Value argument = Value::None;
};

std::string bash_script(const std::vector<Place>& places);
std::string zsh_script(const std::vector<Place>& places);
std::string fish_script(const std::vector<Place>& places);

}  // namespace sluice::cli::completions
