#include "app/cli/command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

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
    into = unshielded(values.front());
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

/// CLI11's own message would list stray values, which may be pieces of a filter or a password.
std::string describe_strays(const CLI::App& app) {
  for (const auto& stray : app.remaining(true)) {
    if (stray.starts_with("--")) return "unknown flag " + stray.substr(0, stray.find('='));
    if (stray.starts_with('-')) return "unknown flag " + stray.substr(0, 2);
  }
  const CLI::App* chosen = &app;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  if (!chosen->get_subcommands({}).empty()) return "unknown command";
  return "too many arguments: put quotes around a value that has spaces";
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
  add_single(*app_, names, into, help)->type_name(value)->group(section_);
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
