#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "base/core/strings.h"
#include "base/core/time_range.h"
#include "base/core/units.h"
#include "base/json/members.h"
#include "engine/query/search.h"

// The types of value that a search's options have. Each can `parse` what a user typed, `read` a
// JSON member, and `show` a value as `json::Object` writes it.

namespace sluice::query {

/// A whole number, in which `_` may group the digits.
template <std::integral T, T Least>
Result<T> parse_whole(std::string_view text) {
  std::string digits(trim(text));
  std::erase(digits, '_');
  const auto number = parse_integer<T>(digits);
  if (!number || *number < Least)
    return fail(Fault::Invalid, "expected a whole number, {} or more", Least);
  return *number;
}

/// A value that is a string in JSON too.
template <typename T, typename Shown = T>
struct TextType {
  Result<T> (*parse)(std::string_view);
  Shown (*show)(const T&) = [](const T& value) { return value; };

  std::optional<T> read(json::Members& members, std::string_view name) const {
    return members.parsed(name, parse);
  }
};

/// A value that is a whole number in JSON. Those are signed, and no read can tell the largest from
/// a larger one.
template <std::integral T, T Least>
struct WholeType {
  Result<T> (*parse)(std::string_view) = parse_whole<T, Least>;

  static std::optional<T> read(json::Members& members, std::string_view name) {
    return members.integer(name, Least);
  }
  static T show(T value) { return std::min<T>(value, std::numeric_limits<std::int64_t>::max()); }
};

/// A time, which JSON gives as text or as epoch milliseconds.
struct TimeType {
  Result<Timestamp> (*resolve)(std::string_view text, Timestamp now);

  [[nodiscard]] Result<Timestamp> parse(std::string_view text) const {
    return resolve(text, current_time());
  }
  std::optional<Timestamp> read(json::Members& members, std::string_view name) const {
    const auto node = members.node(name);
    if (node && node->kind() == json::Kind::Number)
      return members.integer(name, std::numeric_limits<Timestamp>::min() / 2);
    return members.parsed(name, [this](std::string_view text) { return parse(text); });
  }
  static Timestamp show(Timestamp time) { return time; }
};

/// An enumerator, by its name. `names` are in the enumerators' order.
template <typename Enum>
struct ChoiceType {
  std::vector<std::string> names;
  /// It may stand before a typed name, as "read_" does in Kafka's `isolation.level`.
  std::string_view prefix;

  [[nodiscard]] Result<Enum> parse(std::string_view text) const {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
    const auto found = std::ranges::find(names, text);
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    if (names.size() == 1) return fail(Fault::Invalid, "expected {}", names.front());
    return fail(Fault::Invalid, "expected {} or {}", join({names.begin(), names.end() - 1}, ", "),
                names.back());
  }
  std::optional<Enum> read(json::Members& members, std::string_view name) const {
    return members.parsed(name, [this](std::string_view text) { return parse(text); });
  }
  [[nodiscard]] std::string_view show(Enum value) const {
    return names[static_cast<std::size_t>(value)];
  }
};

}  // namespace sluice::query
