#include "app/cli/read_flags.h"

#include <set>

#include "base/core/text_file.h"

namespace sluice::cli {
namespace {

Result<> apply_option(const query::SearchOption& option, const std::string& text,
                      query::Search& search) {
  const bool names_file = option.value.contains("@FILE") && text.starts_with('@');
  return option.parse(search, names_file ? SLUICE_TRY(read_text_file(text.substr(1))) : text);
}

}  // namespace

void SearchFlags::declare(Command& command, query::Section section) {
  for (const query::SearchOption& option : query::search_options()) {
    if (option.section != section || option.flag.empty()) continue;
    Typed& typed = typed_.emplace_back(&option);
    const std::string names(option.flag), value(option.value), help(option.help);
    if (value.empty()) {
      command.flag(names, typed.on, help);
    } else if (option.repeats) {
      command.option(names, typed.texts, value, help);
    } else {
      command.option(names, typed.text, value, help);
    }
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

void ReadFlags::declare(Command& command) {
  command.argument("TOPIC", topics, "Topic names or globs");

  command.section("Filter");
  search.declare(command, query::Section::Filter);

  serdes.declare(command);
  serdes.declare_subjects(command);
  search.declare(command, query::Section::Decoding);

  command.section("Range");
  command.option("--file", file, "FILE", "Read an export, with no broker; - is standard input");
  search.declare(command, query::Section::Range);
  command.option("--group", group, "GROUP",
                 "Share the read with other members, and commit progress");

  command.section("Limits");
  search.declare(command, query::Section::Limits);

  command.section("Output");
  command.option("--output", output, "FORM",
                 "table (default on a terminal), json (default otherwise), value, csv or export");
  command.option("-f,--format", format, "FORMAT",
                 "kcat's tokens: %t %p %o %T %k %K %s %S %R %h \\n");
  command.flag("--count", count, "Print only the number of matches");
  command.flag("--stats", stats, "Make the closing line on standard error JSON");

  connection.declare(command);
  remote.declare(command);
  command.option("--fetcher", fetcher, "NAME", "auto (default), direct or librdkafka");

  command.examples({
      "sluice read orders -b localhost:9092 --contains needle-7731",
      R"(sluice read orders --jsonpath '$[?(@.status=="FAILED")]' --from -2h --output json)",
      "sluice read orders --where '$.retries > 3' --where 'header:trace-id missing' --count",
      "sluice read orders --registry http://localhost:8081 --where '$.orderId = ord-000077310'",
      "sluice read orders --script 'return value?.items?.length > 1 && !value.paid'",
      "sluice read 'orders.*' --newest --limit 20",
      "sluice read orders --server https://sluice.example.org --contains failed --max-time none",
  });
}

}  // namespace sluice::cli
