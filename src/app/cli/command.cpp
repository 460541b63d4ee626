#include "app/cli/command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "app/cli/hints.h"
#include "app/cli/terminal.h"
#include "base/core/strings.h"

namespace sluice::cli {
namespace {

// CLI11 reads "[a,b]", "[[aa]]", "{}" and "%%" as its own list syntax, and drops the empty value
// of "--name=". A filter must arrive as typed, so such arguments travel with a closing NUL, which
// no real argument can hold.
void shield(std::string& argument) {
  if (argument.empty() || std::string_view("]}%=").contains(argument.back())) argument += '\0';
}

std::string unshielded(std::string argument) {
  if (argument.ends_with('\0')) argument.pop_back();
  return argument;
}

CLI::Option* add_single(CLI::App& app, const std::string& names, std::optional<std::string>& into,
                        const std::string& help) {
  const auto keep = [&into](const CLI::results_t& values) {
    into = values.empty() ? "" : unshielded(values.front());
    return true;
  };
  return app.add_option(names, keep, help);
}

CLI::Option* add_list(CLI::App& app, const std::string& names, std::vector<std::string>& into,
                      const std::string& help) {
  const auto keep = [&into](const CLI::results_t& values) {
    std::ranges::transform(values, std::back_inserter(into), unshielded);
    return true;
  };
  return app.add_option(names, keep, help)->take_all();
}

std::vector<std::string> members_of(const CLI::App& group) {
  std::vector<std::string> names;
  for (const CLI::App* member : group.get_subcommands({})) names.push_back(member->get_name());
  return names;
}

/// The words that lead to a command, such as "sluice user add".
std::string path_of(const CLI::App& command) {
  const CLI::App* const parent = command.get_parent();
  return parent == nullptr ? command.get_name() : path_of(*parent) + " " + command.get_name();
}

std::string describe_unknown_command(const CLI::App& group, const std::string& word) {
  const auto meant = command_meant(word, members_of(group));
  return meant ? formatted("unknown command: did you mean {} {}?", path_of(group), *meant)
               : "unknown command";
}

/// A stray flag's name, without what may be its value.
std::string flag_name(const std::string& stray) {
  return stray.substr(0, stray.starts_with("--") ? stray.find('=') : 2);
}

/// Names each of the first few unknown `flags` of a command, with what to use in its place.
std::string describe_unknown_flags(const CLI::App& command, const std::vector<std::string>& flags) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> declared;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional()) declared.push_back(option->get_name(/*positional=*/true));
    for (const auto& name : option->get_snames()) declared.push_back("-" + name);
    for (const auto& name : option->get_lnames()) declared.push_back("--" + name);
  }
  std::vector<std::string> parts;
  for (const std::string& flag : flags) {
    const std::string name = flag_name(flag);
    const auto hint = std::ranges::contains(declared, name)
                          ? "put it after the command"
                          : hint_for_flag(flag.substr(0, flag.find('=')), declared);
    // A later word that is no flag of any program may be a piece of a value.
    if (!hint && !parts.empty()) continue;
    const std::string part = hint ? formatted("{}: {}", name, *hint) : name;
    if (parts.size() < most_named && !std::ranges::contains(parts, part)) parts.push_back(part);
  }
  return "unknown flag " + join(parts, "; ");
}

/// CLI11's own message would list stray values, which may be pieces of a filter or a password.
std::string describe_strays(const CLI::App& app) {
  const CLI::App* chosen = &app;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  std::vector<std::string> strays = app.remaining(true);
  std::ranges::transform(strays, strays.begin(), unshielded);
  std::vector<std::string> flags;
  std::ranges::copy_if(strays, std::back_inserter(flags),
                       [](const std::string& stray) { return stray.starts_with('-'); });

  const std::vector<std::string> members = members_of(*chosen);
  if (members.empty()) {
    return flags.empty() ? "too many arguments: put quotes around a value that has spaces"
                         : describe_unknown_flags(*chosen, flags);
  }
  if (flags.empty() || !strays.front().starts_with('-'))
    return describe_unknown_command(*chosen, strays.empty() ? "" : strays.front());
  for (const std::string& flag : flags) {
    if (const auto meant = command_meant(flag_name(flag), members))
      return formatted("unknown flag {}: that is the command sluice {}", flag_name(flag), *meant);
  }
  return formatted("unknown flag {}: a command comes first, as in {} {}", flag_name(flags.front()),
                   path_of(*chosen), members.front());
}

/// Gives the program, and each group within it, the first example of each of its commands.
void borrow_examples(CLI::App& group) {
  std::vector<std::string> borrowed;
  for (CLI::App* const member : group.get_subcommands({})) {
    borrow_examples(*member);
    const std::string footer = member->get_footer();
    const auto lines = split(footer, '\n');
    if (lines.size() > 1) borrowed.emplace_back(trim(lines[1]));
  }
  if (!borrowed.empty()) Command(group).examples(borrowed);
}

int refuse(std::string_view reason) {
  say(formatted("{} (see --help)", reason));
  return status_failed;
}

}  // namespace

void Command::flag(const std::string& names, bool& into, const std::string& help) {
  app_->add_flag(names, into, help)->group(section_);
}

void Command::option(const std::string& names, std::optional<std::string>& into,
                     const std::string& value, const std::string& help) {
  CLI::Option* const added = add_single(*app_, names, into, help);
  if (value.starts_with('[')) added->type_size(0, 1);
  added->type_name(value)->group(section_);
}

void Command::option(const std::string& names, std::vector<std::string>& into,
                     const std::string& value, const std::string& help) {
  add_list(*app_, names, into, help)->type_name(value)->group(section_);
}

void Command::argument(const std::string& name, std::optional<std::string>& into,
                       const std::string& help) {
  add_single(*app_, name, into, help);
}

void Command::argument(const std::string& name, std::vector<std::string>& into,
                       const std::string& help) {
  add_list(*app_, name, into, help)->expected(-1)->allow_extra_args();
}

void Command::examples(const std::vector<std::string>& lines) {
  std::string footer = "Examples:";
  for (const auto& line : lines) footer += "\n  " + line;
  app_->footer(footer);
  app_->get_formatter()->enable_footer_formatting(false);
}

CommandAction declare_help(Command& command) {
  auto words = std::make_shared<std::vector<std::string>>();
  command.argument("COMMAND", *words, "Such as read, or user add");
  command.examples({"sluice help read", "sluice help user add"});
  return [words, program = command.parser().get_parent()]() -> Result<int> {
    const CLI::App* asked = program;
    for (const std::string& word : *words) {
      const CLI::App* const member = asked->get_subcommand_no_throw(word);
      if (member == nullptr) return refuse(describe_unknown_command(*asked, word));
      asked = member;
    }
    SLUICE_TRY(print_answer(
        asked->get_formatter()->make_help(asked, path_of(*asked), CLI::AppFormatMode::Normal)));
    return status_done;
  };
}

int run_command_line(std::span<const Subcommand> subcommands, std::vector<std::string> arguments) {
  CLI::App app("Search Kafka topics as fast as the broker can send them.", "sluice");
  app.set_version_flag("-V,--version", "sluice " SLUICE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);

  std::vector<std::pair<const CLI::App*, CommandAction>> actions;
  for (const auto& subcommand : subcommands) {
    const auto words = split(subcommand.name, ' ');
    CLI::App* const parent =
        words.size() > 1 ? app.get_subcommand(std::string(words.front())) : &app;
    CLI::App* const parser = parent->add_subcommand(std::string(words.back()), subcommand.summary);
    if (!subcommand.declare) {
      parser->require_subcommand(0, 1);
      continue;
    }
    // Lists --help with the command's general flags. It would otherwise get a heading of its own.
    parser->get_help_ptr()->group("Options");
    Command command(*parser);
    actions.emplace_back(parser, subcommand.declare(command));
  }
  borrow_examples(app);

  const bool ends_as_tail_does = !arguments.empty() && arguments.back() == "-f";
  std::ranges::for_each(arguments, shield);
  std::ranges::reverse(arguments);  // CLI11 takes them from the back.
  try {
    app.parse(arguments);
  } catch (const CLI::Success& asked) {
    std::ostringstream text;
    app.exit(asked, text);
    const auto printed = print_answer(text.view());
    if (!printed) say(printed.error().message);
    return printed ? status_done : status_failed;
  } catch (const CLI::ExtrasError&) {
    return refuse(describe_strays(app));
  } catch (const CLI::ArgumentMismatch& error) {
    return refuse(ends_as_tail_does ? "-f needs a format: to keep reading, use --follow"
                                    : error.what());
  } catch (const CLI::ParseError& error) {
    return refuse(error.what());
  }

  for (const auto& [parser, action] : actions) {
    if (!parser->parsed()) continue;
    const auto status = action();
    if (!status) say(status.error().message);
    return status.value_or(status_failed);
  }
  std::cerr << app.help();
  return status_failed;
}

}  // namespace sluice::cli
