#include "app/cli/completions.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/listing.h"

namespace sluice::cli {
namespace {

using completions::CommandInfo;
using completions::ValueInfo;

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
    completions::Flag flag{.help = option->get_description()};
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

Result<std::string> script_for(std::string_view shell, const CLI::App& program) {
  std::vector<CommandInfo> commands;
  describe(program, program.get_name(), commands);
  if (shell == "bash") return completions::bash_script(commands);
  if (shell == "zsh") return completions::zsh_script(commands);
  if (shell == "fish") return completions::fish_script(commands);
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
