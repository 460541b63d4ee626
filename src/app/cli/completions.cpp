#include <CLI/CLI.hpp>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/listing.h"
#include "base/core/strings.h"

namespace sluice::cli {
namespace {

/// The kind of value that a flag or a positional argument takes.
enum class ValueInfo { None, Text, File, Folder };

struct FlagInfo {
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
  std::vector<FlagInfo> flags;
  ValueInfo argument = ValueInfo::None;
};

std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char next : text) {
    if (special.contains(next)) out += '\\';
    out += next;
  }
  return out;
}

/// `text`, quoted as one word for bash or zsh.
std::string shell_word(std::string_view text) {
  std::string out = "'";
  for (const char next : text) out += next == '\'' ? R"('\'')" : std::string(1, next);
  return out + "'";
}

std::string fish_word(std::string_view text) { return "'" + escaped(text, R"('\)") + "'"; }

/// A shell `case` pattern that matches the path of any command.
std::string any_path(const std::vector<CommandInfo>& commands) {
  std::vector<std::string> paths;
  paths.reserve(commands.size());
  for (const CommandInfo& command : commands) paths.push_back(shell_word(command.path));
  return join(paths, " | ");
}

std::string_view bash_value(ValueInfo value) {
  if (value == ValueInfo::File) return "compopt -o default";
  return value == ValueInfo::Folder ? "compopt -o dirnames" : ":";
}

std::string_view zsh_value(ValueInfo value) {
  if (value == ValueInfo::File) return ":file:_files";
  if (value == ValueInfo::Folder) return ":folder:_files -/";
  // With a blank in place of the empty list, zsh would show a flag that matches and not insert it.
  return value == ValueInfo::Text ? ":value:()" : "";
}

std::string_view fish_value(ValueInfo value) {
  if (value == ValueInfo::File) return " -r -F";
  if (value == ValueInfo::Folder) return " -x -a '(__fish_complete_directories)'";
  return value == ValueInfo::Text ? " -x" : "";
}

std::string bash_script(const std::vector<CommandInfo>& commands) {
  std::string out = formatted(R"(_sluice() {{
  local word place=sluice current=$2 previous=$3 flags members
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$place $word" in
      {}) place+=" $word" ;;
      *) break ;;
    esac
  done
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD-2]}}; fi
  COMPREPLY=()
  case $place in
)",
                              any_path(commands));
  for (const CommandInfo& command : commands) {
    std::vector<std::string> flags;
    std::vector<std::string> members;
    members.reserve(command.members.size());
    for (const SubcommandInfo& member : command.members) members.push_back(member.name);
    out += formatted("    {})\n      case $previous in\n", shell_word(command.path));
    for (const FlagInfo& flag : command.flags) {
      flags.push_back(join(flag.names, " "));
      if (flag.value == ValueInfo::None) continue;
      out +=
          formatted("        {}) {}; return ;;\n", join(flag.names, " | "), bash_value(flag.value));
    }
    out += formatted("      esac\n      flags='{}' members='{}'\n      {}\n      ;;\n",
                     join(flags, " "), join(members, " "), bash_value(command.argument));
  }
  return out + R"(  esac
  if [[ $current == -* ]]; then members=$flags; fi
  mapfile -t COMPREPLY < <(compgen -W "$members" -- "$current")
}
complete -F _sluice sluice
)";
}

std::string zsh_script(const std::vector<CommandInfo>& commands) {
  std::string out = formatted(R"(#compdef sluice
local place=sluice
local -a members
while ((CURRENT > 2)); do
  case "$place $words[2]" in
    {}) place+=" $words[2]" ;;
    *) break ;;
  esac
  shift words
  ((CURRENT--))
done
case $place in
)",
                              any_path(commands));
  for (const CommandInfo& command : commands) {
    out += formatted("  {})\n    members=(\n", shell_word(command.path));
    for (const SubcommandInfo& member : command.members) {
      out += formatted("      {}\n", shell_word(member.name + ":" + member.summary));
    }
    out += "    )\n    _arguments -S";
    for (const FlagInfo& flag : command.flags) {
      for (const std::string& name : flag.names) {
        const bool takes_equals = flag.value != ValueInfo::None && name.starts_with("--");
        out += " \\\n      " +
               shell_word(formatted("*{}{}[{}]{}", name, takes_equals ? "=" : "",
                                    escaped(flag.help, R"([]:\)"), zsh_value(flag.value)));
      }
    }
    if (!command.members.empty()) out += " \\\n      ':command:{_describe command members}'";
    if (command.argument != ValueInfo::None) {
      out += formatted(" \\\n      '*{}'", zsh_value(command.argument));
    }
    out += "\n    ;;\n";
  }
  return out + "esac\n";
}

std::string fish_script(const std::vector<CommandInfo>& commands) {
  std::string paths;
  for (const CommandInfo& command : commands) paths += " " + fish_word(command.path);
  std::string out = formatted(R"(function __sluice_at
    set -l place sluice
    for word in (commandline -opc)[2..-1]
        contains -- "$place $word"{}; or break
        set place "$place $word"
    end
    test "$place" = "$argv"
end
complete -c sluice -f
)",
                              paths);
  for (const CommandInfo& command : commands) {
    const std::string start = formatted("complete -c sluice -n '__sluice_at {}'", command.path);
    if (command.argument == ValueInfo::File) out += start + " -F\n";
    for (const SubcommandInfo& member : command.members) {
      out += formatted("{} -a {} -d {}\n", start, member.name, fish_word(member.summary));
    }
    for (const FlagInfo& flag : command.flags) {
      out += start;
      for (const std::string& name : flag.names) {
        out += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      out += formatted("{} -d {}\n", fish_value(flag.value), fish_word(flag.help));
    }
  }
  return out;
}

/// The kind of a value, from the name that `--help` gives it.
ValueInfo kind_of(std::string_view name) {
  if (name == "FILE") return ValueInfo::File;
  return name == "FOLDER" || name == "DIR" ? ValueInfo::Folder : ValueInfo::Text;
}

void describe(const CLI::App& app, const std::string& path, std::vector<CommandInfo>& commands) {
  CommandInfo command{.path = path};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) {
      command.argument = kind_of(option->get_name(/*positional=*/true));
      continue;
    }
    FlagInfo flag{.help = option->get_description()};
    for (const auto& name : option->get_snames()) flag.names.push_back("-" + name);
    for (const auto& name : option->get_lnames()) flag.names.push_back("--" + name);
    if (option->get_items_expected_max() > 0) flag.value = kind_of(option->get_type_name());
    command.flags.push_back(std::move(flag));
  }
  for (const CLI::App* member : app.get_subcommands({})) {
    command.members.push_back({member->get_name(), member->get_description()});
    describe(*member, path + " " + member->get_name(), commands);
  }
  commands.push_back(std::move(command));
}

/// Has `sluice help` take the name of any command, and not text.
void describe_help(std::vector<CommandInfo>& commands) {
  const std::string program = commands.back().path;
  const std::string help = program + " help";
  std::erase_if(commands, [&](const CommandInfo& command) { return command.path == help; });
  for (const CommandInfo& command : std::vector(commands)) {
    commands.push_back(
        {.path = help + command.path.substr(program.size()), .members = command.members});
  }
}

Result<std::string> script_for(std::string_view shell, const CLI::App& program) {
  std::vector<CommandInfo> commands;
  describe(program, program.get_name(), commands);
  describe_help(commands);
  if (shell == "bash") return bash_script(commands);
  if (shell == "zsh") return zsh_script(commands);
  if (shell == "fish") return fish_script(commands);
  return fail(Fault::Invalid, "name a shell: bash, zsh or fish");
}

}  // namespace

CommandAction declare_completions(Command& command) {
  auto shell = std::make_shared<std::optional<std::string>>();
  command.argument("SHELL", *shell, "bash, zsh or fish");
  command.examples({"sluice completions bash > sluice.bash", "sluice completions zsh > _sluice",
                    "sluice completions fish > sluice.fish"});
  return [shell, program = command.parser().get_parent()]() -> Result<int> {
    return print_listing(SLUICE_TRY(script_for(shell->value_or(""), *program)));
  };
}

}  // namespace sluice::cli
