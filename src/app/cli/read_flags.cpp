#include "app/cli/read_flags.h"

#include <algorithm>
#include <set>

#include "base/core/text_file.h"

namespace sluice::cli {
namespace {

/// How many of the newest matches `sluice fields` describes, unless it is told otherwise.
constexpr std::uint64_t usual_sample = 1000;

Result<> apply_option(const query::SearchOption& option, const std::string& text,
                      query::Search& search) {
  const bool names_file = option.value.contains("@FILE") && text.starts_with('@');
  auto set = option.parse(search, names_file ? SLUICE_TRY(read_text_file(text.substr(1))) : text);
  // Other programs take a negative offset, or a word such as "end".
  if (!set && option.flag == "--offset")
    set.error().message +=
        "; --recent N reads the newest N records, and --follow starts at the end";
  return set;
}

}  // namespace

void SearchFlags::declare(Command& command, query::Section section,
                          std::initializer_list<std::string_view> except) {
  for (const query::SearchOption& option : query::search_options()) {
    if (option.section == section && !option.flag.empty() &&
        !std::ranges::contains(except, option.flag))
      declare(command, option, option.help);
  }
}

void SearchFlags::declare(Command& command, const query::SearchOption& option,
                          std::string_view help) {
  Typed& typed = typed_.emplace_back(&option);
  const std::string names(option.flag), value(option.value), description(help);
  if (value.empty()) {
    command.flag(names, typed.on, description);
  } else if (option.repeats) {
    command.option(names, typed.texts, value, description);
  } else {
    command.option(names, typed.text, value, description);
  }
}

Result<query::Search> SearchFlags::resolve() const {
  query::Search search;
  std::set<std::string_view> taken;
  for (auto [option, on, text, texts] : typed_) {
    if (on || text) texts.push_back(text.value_or(""));
    if (!texts.empty() && !option->rivals.empty() && !taken.insert(option->rivals).second) {
      return fail(Fault::Invalid, "{}{}", rivalry(*option, &query::Spelling::flag),
                  option->section == query::Section::Filter ? "; --where adds more tests" : "");
    }
    for (const std::string& each : texts) {
      const std::string_view long_name = option->flag.substr(option->flag.find("--"));
      if (const auto set = apply_option(*option, each, search); !set)
        return fail(set.error().within(long_name));
    }
  }
  return search;
}

void ReadFlags::declare_first(Command& command) {
  command.argument("TOPIC", topics, "Topic names or globs");

  command.section("Filter");
  search.declare(command, query::Section::Filter);

  serdes.declare(command);
  serdes.declare_subjects(command);
  search.declare(command, query::Section::Decoding);

  command.section("Range");
  command.option("--file", file, "FILE", "Read an export, with no broker; - is standard input");
}

void ReadFlags::declare_last(Command& command) {
  command.flag("--stats", stats, "Make the closing line on standard error JSON");

  connection.declare(command);
  remote.declare(command);
  command.option("--fetcher", fetcher, "NAME", "auto (default), direct or librdkafka");
}

void ReadFlags::declare_read(Command& command) {
  declare_first(command);
  search.declare(command, query::Section::Range);
  command.option("--group", group, "GROUP",
                 "Share the read with other members, and commit progress");

  command.section("Limits");
  search.declare(command, query::Section::Limits);

  command.section("Summary");
  search.declare(command, query::Section::Summary);

  command.section("Output");
  command.option("--output", output, "FORM",
                 "table (default on a terminal), json (default otherwise), value, csv or export");
  command.option("--select", select, "TARGET",
                 "Print only this, as a column: '$.status', key, header:NAME, offset, timestamp or "
                 "any other target of --by; may be repeated");
  command.option("-f,--format", format, "FORMAT",
                 "kcat's tokens: %t %p %o %T %k %K %s %S %R %h \\n");
  command.flag("--count", count, "Print only the number of matches");
  declare_last(command);

  command.examples({
      "sluice read orders -b localhost:9092 --contains needle-7731",
      R"(sluice read orders --jsonpath '$[?(@.status=="FAILED")]' --from -2h --output json)",
      "sluice read orders -w ord-000077310",
      "sluice read orders --where '$.retries > 3' --where 'header:trace-id missing' --count",
      "sluice read orders --by '$.customer.city' --stat 'sum:$.retries' --top 10",
      "sluice read orders --latest --select key --select '$.status' --output csv",
      "sluice read orders --registry http://localhost:8081 --where '$.orderId = ord-000077310'",
      "sluice read orders --script 'return value?.items?.length > 1 && !value.paid'",
      "sluice read 'orders.*' --newest --limit 20",
      "sluice read orders --server https://sluice.example.org --contains failed --max-time none",
  });
}

void ReadFlags::declare_fields(Command& command) {
  fields = true;
  declare_first(command);
  search.declare(command, query::Section::Range, {"--recent", "--newest", "--follow", "--sort"});

  command.section("Sample (default: the newest 1,000 matches)");
  command.flag("--all", all, "Describe every match in the range");
  search.declare(command, query::option_for("--recent"),
                 "Describe the matches among the newest N records");
  search.declare(command, query::option_for("-c,--limit"), "Describe the first N matches");
  search.declare(command, query::option_for("--newest"), "Make --limit take the newest matches");

  command.section("Limits");
  search.declare(command, query::Section::Limits, {"-c,--limit"});

  command.section("Output");
  search.declare(command, query::option_for("--top"),
                 "Show each field's N commonest values (default 5, at most 100)");
  command.option("--output", output, "FORM",
                 "table (default on a terminal), json (default otherwise) or csv");
  declare_last(command);

  command.examples({
      "sluice fields orders",
      "sluice fields orders --all --where '$.status = FAILED' --top 10",
      "sluice fields orders --server https://sluice.example.org --recent 50000",
  });
}

Result<query::Search> ReadFlags::resolve() const {
  query::Search resolved = SLUICE_TRY(search.resolve());
  resolved.topics = topics;
  resolved.fields = fields;
  const bool sampled = resolved.recent || resolved.limit;
  if (all && sampled)
    return fail(Fault::Invalid, "--all takes no sample, so leave out --recent and --limit");
  if (fields && !all && !sampled) {
    resolved.limit = usual_sample;
    // Only a read that goes forward takes a lateness.
    resolved.newest = resolved.newest || !resolved.lateness;
  }
  return resolved;
}

}  // namespace sluice::cli
