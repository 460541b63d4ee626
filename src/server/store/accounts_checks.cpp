#include <algorithm>

#include "base/core/ascii.h"
#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "base/core/units.h"
#include "base/text/printable.h"
#include "base/text/utf8.h"
#include "server/store/accounts.h"

namespace sluice::store {
namespace {

/// As long as an e-mail address can be.
constexpr std::size_t max_name_size = 254;
constexpr std::size_t max_label_characters = 100;

bool is_letter_or_digit(char c) { return is_letter(c) || is_digit(c); }

bool suits_name(char c) { return is_letter_or_digit(c) || std::string_view("._-+'@").contains(c); }

}  // namespace

Result<> check_user_name(std::string_view name) {
  if (name.empty() || name.size() > max_name_size)
    return fail(Fault::Invalid, "a user's name has 1 to {} characters", max_name_size);
  if (!is_letter_or_digit(name.front()) || !std::ranges::all_of(name, suits_name)) {
    return fail(Fault::Invalid,
                "a user's name starts with an ASCII letter or a digit, and may go on with those "
                "and . _ - + ' @");
  }
  if (ascii_lower(name) == anonymous_name)
    return fail(Fault::Invalid, "the name {} is reserved", anonymous_name);
  return {};
}

Result<> check_roles(std::span<const std::string> names, const access::Roles& roles) {
  const auto unknown =
      std::ranges::find_if(names, [&](const std::string& name) { return !roles.contains(name); });
  if (unknown == names.end()) return {};
  const std::string complaint = formatted("there is no role {}", text::fit_width(*unknown, 64));
  std::vector<std::string> known;
  for (const auto& role : roles) known.push_back(role.first);
  if (known.empty())
    return fail(Fault::Invalid, "{}; define it under roles in the configuration file", complaint);
  if (const auto near = near_name(*unknown, known))
    return fail(Fault::Invalid, "{}; did you mean {}?", complaint, *near);
  return fail(Fault::Invalid, "{}; the roles are {}", complaint, join(known, ", "));
}

Result<> check_token_label(std::string_view label) {
  std::string shown;
  text::append_printable(shown, label);
  if (shown != label || text::count_code_points(label) > max_label_characters) {
    return fail(Fault::Invalid, "a label is one line of at most {} characters",
                max_label_characters);
  }
  return {};
}

Result<std::chrono::milliseconds> parse_token_life(std::string_view text) {
  const auto life = SLUICE_TRY(parse_duration(text));
  if (life.count() == 0)
    return fail(Fault::Invalid, "it is zero; leave it out for a token that does not expire");
  return life;
}

}  // namespace sluice::store
