#pragma once

#include <chrono>
#include <concepts>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "app/config/yaml.h"
#include "base/core/strings.h"
#include "sluice/result.h"

namespace sluice::config {

/// Reads the values of one file. In each, `${env:NAME}` is replaced, and `$${env:` stands for
/// `${env:` itself.
class ValueReader {
 public:
  /// `Ignore` takes every variable as empty, for a part of which only the form is checked.
  enum class Environment { Read, Ignore };

  explicit ValueReader(const std::string& path, Environment environment = Environment::Read)
      : directory_(std::filesystem::path(path).parent_path()), environment_(environment) {}

  /// What relative paths start from.
  [[nodiscard]] const std::filesystem::path& directory() const { return directory_; }

  [[nodiscard]] Result<std::string> text(const YamlNode& node) const;
  [[nodiscard]] Result<std::optional<std::string>> text_under(const YamlNode& map,
                                                              std::string_view key) const;
  /// One value, or a list of them.
  [[nodiscard]] Result<std::vector<std::string>> texts(const YamlNode& node) const;

  /// Text that is not empty, without the blanks around it.
  [[nodiscard]] Result<std::string> word(const YamlNode& node) const;
  [[nodiscard]] Result<std::string> path(const YamlNode& node) const;

  /// The node's `word`, passed through `parse`, which gives a `Result`.
  template <typename Parse>
  [[nodiscard]] std::invoke_result_t<Parse, std::string> parsed(const YamlNode& node,
                                                                const Parse& parse) const {
    auto value = parse(SLUICE_TRY(word(node)));
    if (!value) return node.refuse("is wrong: " + value.error().message);
    return value;
  }

  /// Sets `into` to the parsed value under `key`. Without that key, `into` stays as it is.
  template <typename Parse, typename T>
  Result<> fill(const YamlNode& map, std::string_view key, const Parse& parse, T& into) const {
    if (const YamlNode* node = map.find(key)) into = SLUICE_TRY(parsed(*node, parse));
    return {};
  }

  /// One value or a list of them, each through `parse`. None when `map` lacks the key.
  template <typename Parse,
            typename T = typename std::invoke_result_t<Parse, std::string>::value_type>
  [[nodiscard]] Result<std::vector<T>> each_under(const YamlNode& map, std::string_view key,
                                                  const Parse& parse) const {
    std::vector<T> all;
    const YamlNode* const node = map.find(key);
    if (node == nullptr) return all;
    const auto items = SLUICE_TRY(node->items());
    all.reserve(items.size());
    for (const YamlNode& item : items) all.push_back(SLUICE_TRY(parsed(item, parse)));
    return all;
  }

 private:
  std::filesystem::path directory_;
  Environment environment_;
};

template <std::integral T>
Result<T> positive(const std::string& text) {
  const auto number = parse_integer<T>(text);
  if (number.value_or(0) == 0) return fail(Fault::Invalid, "expected a whole number from 1");
  return *number;
}

Result<std::chrono::milliseconds> positive_duration(const std::string& text);

/// A parser that takes only one of `names`. `what` says in errors what they are names of.
std::function<Result<std::string>(const std::string&)> one_of(std::vector<std::string> names,
                                                              std::string_view what);

/// Gives `glob` back, unless no topic could ever fit it.
Result<std::string> topic_glob(const std::string& glob);

/// Gives `glob` back if it matches one of `names`. `what` says in errors what they are names of.
Result<std::string> glob_among(const std::string& glob, const std::vector<std::string>& names,
                               std::string_view what);

}  // namespace sluice::config
