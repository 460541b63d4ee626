#include "app/cli/search_flags.h"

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

}  // namespace sluice::cli
