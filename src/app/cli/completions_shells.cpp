#include "app/cli/completions.h"
#include "base/core/strings.h"
#include "sluice/result.h"

namespace sluice::cli::completions {
namespace {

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

}  // namespace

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
    for (const Flag& flag : command.flags) {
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
    for (const Flag& flag : command.flags) {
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
    for (const Flag& flag : command.flags) {
      out += start;
      for (const std::string& name : flag.names) {
        out += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      out += formatted("{} -d {}\n", fish_value(flag.value), fish_word(flag.help));
    }
  }
  return out;
}

}  // namespace sluice::cli::completions
