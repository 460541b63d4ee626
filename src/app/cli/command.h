#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/result.h"

// NOLINTNEXTLINE(readability-identifier-naming): CLI11's own name.
namespace CLI {
class App;
}

namespace sluice::cli {

/// Exit statuses. Programs rely on them.
inline constexpr int status_done = 0;
inline constexpr int status_no_match = 1;
inline constexpr int status_failed = 2;
inline constexpr int status_ceiling = 3;

/// Declares one subcommand's flags to the parser. Their values arrive as typed, and the command
/// checks them itself. The variables given here must live as long as the `CommandAction`, which
/// usually shares their ownership.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  /// The heading in `--help` of the flags that follow.
  void section(std::string title) { section_ = std::move(title); }

  /// `names` is a list such as "-b,--brokers". `value` names the value in `--help`. One in brackets
  /// may be left out.
  void flag(const std::string& names, bool& into, const std::string& help);
  void option(const std::string& names, std::optional<std::string>& into, const std::string& value,
              const std::string& help);
  /// An option that may be given many times.
  void option(const std::string& names, std::vector<std::string>& into, const std::string& value,
              const std::string& help);

  /// Positional arguments, which may be left out.
  void argument(const std::string& name, std::optional<std::string>& into, const std::string& help);
  void argument(const std::string& name, std::vector<std::string>& into, const std::string& help);

  /// Command lines to show at the end of `--help`.
  void examples(const std::vector<std::string>& lines);

  [[nodiscard]] const CLI::App& parser() const { return *app_; }

 private:
  CLI::App* app_;
  std::string section_ = "Options";
};

/// Parses a flag's value, if it was given, and names the flag in a refusal.
template <typename Parse>
auto parse_flag(std::string_view name, const std::optional<std::string>& text, const Parse& parse)
    -> Result<std::optional<typename decltype(parse(*text))::value_type>> {
  if (!text) return std::nullopt;
  auto value = parse(*text);
  if (!value) return fail(value.error().within(name));
  return *std::move(value);
}

/// Runs a command and gives its exit status. A failure is printed, and gives `status_failed`.
using CommandAction = std::function<Result<int>()>;

struct Subcommand {
  /// One word, or two for a member of an earlier group, as in "user add".
  std::string name;
  std::string summary;
  /// Declares the flags, and returns what to do once they are filled in. Unset for a group.
  std::function<CommandAction(Command&)> declare;
};

/// Parses the program's arguments, without its name, and runs the subcommand that they choose.
int run_command_line(std::span<const Subcommand> subcommands, std::vector<std::string> arguments);

CommandAction declare_read(Command& command);
CommandAction declare_fields(Command& command);
CommandAction declare_index(Command& command);
CommandAction declare_serdes(Command& command);
CommandAction declare_produce(Command& command);
CommandAction declare_topics(Command& command);
CommandAction declare_groups(Command& command);
CommandAction declare_schemas(Command& command);
CommandAction declare_audit(Command& command);
CommandAction declare_backup(Command& command);
CommandAction declare_serve(Command& command);
CommandAction declare_proxy(Command& command);
CommandAction declare_mcp(Command& command);
CommandAction declare_config_check(Command& command);
CommandAction declare_user_add(Command& command);
CommandAction declare_user_list(Command& command);
CommandAction declare_user_remove(Command& command);
CommandAction declare_user_roles(Command& command);
CommandAction declare_user_password(Command& command);
CommandAction declare_token_create(Command& command);
CommandAction declare_token_list(Command& command);
CommandAction declare_token_revoke(Command& command);
CommandAction declare_completions(Command& command);
CommandAction declare_help(Command& command);

}  // namespace sluice::cli
