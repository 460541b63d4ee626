#include "app/cli/hints.h"

#include <algorithm>

#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "sluice/format.h"

namespace sluice::cli {
namespace {

struct ForeignFlag {
  /// Its spellings, with spaces between them.
  std::string_view typed;
  /// The hint is for a command that declares this. Empty for any command.
  std::string_view needs;
  /// Empty if the hint is just to use `needs`.
  std::string_view hint;
};

/// kcat's flags, then those of Kafka's own tools, and guesses that are near no flag of ours.
constexpr ForeignFlag foreign_flags[] = {
    {"-C", "", "that is the command sluice read"},
    {"-P", "", "that is the command sluice produce"},
    {"-L", "", "that is the command sluice topics"},
    {"-t --topic", "TOPIC", "give the topic as an argument, with no flag"},
    {"-o", "--offset",
     "start with --offset N, --from TIME, --recent N or --follow; --output chooses the form"},
    {"-o --format", "--output", ""},
    {"-e", "--follow", "leave it out, as a read stops at the end unless it has --follow"},
    {"-q --quiet", "", "leave it out, as messages go only to standard error"},
    {"-u", "--follow", "leave it out, as output is never held in a buffer"},
    {"-G", "--group", "use --group GROUP --follow"},
    {"-J --json", "--output", "use --output json"},
    {"-K", "--format", R"(print keys with -f '%k:%s\n')"},
    {"-D", "--format", "end each record as you like with -f, as in -f '%s;'"},
    {"-O", "--format", R"(print offsets with -f '%o %s\n')"},
    {"-Z", "--null-value", ""},
    {"-Z", "--format", "--output json tells a null from empty text"},
    {"-Q", "--from", "use --from TIME --limit 1"},
    {"-k", "--key", ""},
    {"-l", "FILE", "give the file as an argument, with no flag"},
    {"-s", "--value-serde", "use --key-serde or --value-serde; --registry URL picks them itself"},
    {"-r --schema-registry --schema-registry-url", "--registry", ""},
    {"-n", "--recent",
     "use --limit N for the first N matches, or --recent N for the newest records"},

    {"--bootstrap-server --bootstrap-servers --bootstrap --broker-list", "--brokers", ""},
    {"--consumer.config --producer.config --command-config", "--properties-file", ""},
    {"--from-beginning", "--offset", "a read starts there; to follow from there, add --offset 0"},
    {"--max-messages --head --first", "--limit", ""},
    {"--timeout-ms --timeout", "--max-time", ""},

    {"--group-by --groupby --count-by", "--by", ""},
    {"--sum --avg --min --max --distinct --agg --aggregate", "--stat",
     "use --stat, as in --stat 'sum:$.retries'"},
    {"--columns --column --fields --field", "--select",
     "use --select TARGET for each column; sluice fields lists a topic's"},
    {"--order-by --order --sort-by", "--sort", "use --sort time"},
    {"--tail --last --sample", "--recent", ""},
    {"--reverse --desc", "--newest", ""},
    {"--since --start --after", "--from", ""},
    {"--until --end --before", "--to", ""},
    {"--filter --grep --search --query", "--where", "use --contains TEXT or --where CONDITION"},
    {"--header", "--where", "use --where 'header:NAME = VALUE'"},
    {"--csv", "--by", "use --output csv"},
};

/// Other words for a command, and then its name.
constexpr std::pair<std::string_view, std::string_view> foreign_commands[] = {
    {"-C -G -Q consume search grep find tail cat get count", "read"},
    {"-P send write publish", "produce"},
    {"-L list ls metadata", "topics"},
    {"ls", "list"},
    {"lag", "groups"},
    {"server", "serve"},
    {"delete rm", "remove"},
    {"delete remove rm", "revoke"},
    {"add new", "create"},
    {"create new", "add"},
};

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::contains(split(words, ' '), word);
}

/// The one flag that `name` is a misspelling or the start of.
std::optional<std::string> flag_near(std::string_view name, std::span<const std::string> declared) {
  std::vector<std::string> names;
  for (const std::string& each : declared) {
    if (each.starts_with("--")) names.push_back(each.substr(2));
  }
  if (const auto near = near_name(name, names)) return "--" + *near;
  std::erase_if(names, [&](const std::string& each) { return !each.starts_with(name); });
  return names.size() == 1 && name.size() > 2 ? std::optional("--" + names.front()) : std::nullopt;
}

}  // namespace

std::optional<std::string> hint_for_flag(std::string_view flag,
                                         std::span<const std::string> declared) {
  const bool is_long = flag.starts_with("--");
  // A long flag with one dash.
  if (!is_long && std::ranges::contains(declared, formatted("-{}", flag)))
    return formatted("did you mean -{}?", flag);
  for (const auto& [typed, needs, hint] : foreign_flags) {
    if (!is_among(is_long ? flag : flag.substr(0, 2), typed)) continue;
    if (needs.empty() || std::ranges::contains(declared, needs))
      return hint.empty() ? formatted("use {}", needs) : std::string(hint);
  }
  const auto near = is_long ? flag_near(flag.substr(2), declared) : std::nullopt;
  return near ? std::optional(formatted("did you mean {}?", *near)) : std::nullopt;
}

std::optional<std::string> command_meant(std::string_view word,
                                         std::span<const std::string> commands) {
  for (const auto& [words, command] : foreign_commands) {
    if (is_among(word, words) && std::ranges::contains(commands, command))
      return std::string(command);
  }
  return word.starts_with('-') ? std::nullopt : near_name(word, commands);
}

}  // namespace sluice::cli
