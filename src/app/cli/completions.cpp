#include "app/cli/completions.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"

namespace sluice::cli {
namespace {

using completions::CommandInfo;
using completions::ValueInfo;

/// Judges by the name that `--help` gives the value.
ValueInfo kind_of(std::string_view name) {
  if (name == "FILE") return ValueInfo::File;
  return name == "FOLDER" || name == "DIR" ? ValueInfo::Folder : ValueInfo::Text;
}

void describe(const CLI::App& app, const std::string& path, std::vector<CommandInfo>& places) {
  CommandInfo place{.path = path};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) {
      place.argument = kind_of(option->get_name(/*positional=*/true));
      continue;
    }
    completions::Flag flag{.help = option->get_description()};
    for (const auto& name : option->get_snames()) flag.names.push_back("-" + name);
    for (const auto& name : option->get_lnames()) flag.names.push_back("--" + name);
    if (option->get_items_expected_max() > 0) flag.value = kind_of(option->get_type_name());
    place.flags.push_back(std::move(flag));
  }
  for (const CLI::App* member : app.get_subcommands({})) {
    place.members.push_back({member->get_name(), member->get_description()});
    describe(*member, path + " " + member->get_name(), places);
  }
  places.push_back(std::move(place));
}

Result<std::string> script_for(std::string_view shell, const CLI::App& program) {
  std::vector<CommandInfo> places;
  describe(program, program.get_name(), places);
  if (shell == "bash") return completions::bash_script(places);
  if (shell == "zsh") return completions::zsh_script(places);
  if (shell == "fish") return completions::fish_script(places);
  return fail(Fault::Invalid, "name a shell: bash, zsh or fish");
}

}  // namespace

CommandAction declare_completions(Command& command) {
  auto shell = std::make_shared<std::optional<std::string>>();
  command.argument("SHELL", *shell, "bash, zsh or fish");
  command.examples({"sluice completions bash > sluice.bash", "sluice completions zsh > _sluice",
                    "sluice completions fish > sluice.fish"});
  return [shell, program = command.parser().get_parent()]() -> Result<int> {
    const std::string script = SLUICE_TRY(script_for(shell->value_or(""), *program));
    SLUICE_TRY(print_answer(script));
    return status_done;
  };
}

}  // namespace sluice::cli
