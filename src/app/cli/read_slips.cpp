#include "app/cli/read_slips.h"

#include <algorithm>
#include <array>

#include "base/core/strings.h"

namespace sluice::cli {
namespace {

Result<> check_template(const std::string& format) {
  constexpr std::array<std::string_view, 5> forms{"table", "json", "value", "csv", "export"};
  if (std::ranges::contains(forms, format))
    return fail(Fault::Invalid, "-f takes kcat's tokens, such as %s: use --output {}", format);
  // As in `tail -f`, the word after it was not meant for it, or it is the start of `-follow`.
  if (!format.contains('%') && (format.starts_with("--") || format == "ollow"))
    return fail(Fault::Invalid,
                "-f takes kcat's tokens, such as %s: to keep reading, use --follow");
  return {};
}

/// Whether it has a character that a target may have, and no topic's name or glob does.
bool looks_like_target(const std::string& topic) {
  return topic.contains('$') || (topic.contains(':') && !topic.contains('['));
}

/// Redacts a message before it is shown. Beside a filter, a surplus topic argument is usually a
/// piece of it that lost its quotes, so the message gives that argument's number and not its text.
Error without_stray_words(Error error, const query::Search& search) {
  if (search.topics.size() < 2 || !search.has_filter()) return error;
  std::vector<std::string> words;
  for (std::string_view word : split(error.message, ' ')) {
    const bool colon = word.ends_with(':');
    const auto topic =
        std::ranges::find(search.topics, word.substr(0, word.size() - (colon ? 1 : 0)));
    const bool named = !words.empty() && (words.back() == "topic" || words.back() == "matches");
    words.emplace_back(word);
    if (!named || topic == search.topics.end()) continue;
    words.back() = formatted("argument {}{}", topic - search.topics.begin() + 1, colon ? ":" : "");
  }
  if (auto message = join(words, " "); message != error.message) {
    error.message = message + "; put quotes around a filter that has spaces";
  }
  return error;
}

}  // namespace

Result<> refuse_slips(const ReadFlags& flags, const query::Search& search) {
  if (flags.format) SLUICE_TRY(check_template(*flags.format));
  if (flags.format && flags.output) return fail(Fault::Invalid, "give only one of --output and -f");
  if (flags.count && search.summarises()) {
    return fail(Fault::Invalid,
                "--count does not go with --by or --stat: each group has its count already");
  }
  if (flags.count && !flags.select.empty())
    return fail(Fault::Invalid, "give only one of --count and --select");
  if (!std::ranges::any_of(search.topics, looks_like_target)) return {};
  const auto is_stat = [](const std::string& topic) {
    return topic.find(':') < topic.find('$') && looks_like_target(topic);
  };
  if (flags.stats && search.stats.empty() && std::ranges::any_of(search.topics, is_stat))
    return fail(Fault::Invalid, "--stats takes no value: did you mean --stat FUNCTION:TARGET?");
  if (search.groups() || !flags.select.empty()) {
    return fail(Fault::Invalid,
                "a target stands among the topics: repeat --by, --stat or --select for each one, "
                "and put quotes around a filter that has spaces");
  }
  return {};
}

Error explain_lost_quotes(Error error, const query::Search& search) {
  // The shell cuts an unquoted condition at its first space, `<` or `>`.
  const auto is_one_word = [](const std::string& condition) {
    return !condition.empty() && condition.find_first_of(" \t\n=<>") == std::string::npos;
  };
  if (error.field(ErrorField::Member).starts_with("conditions") &&
      std::ranges::any_of(search.filter.conditions, is_one_word)) {
    error.message += "; put single quotes around a whole condition, as in --where '$.retries > 3'";
    return error;
  }
  return without_stray_words(std::move(error), search);
}

}  // namespace sluice::cli
