#include "app/config/value_reader.h"

#include <algorithm>
#include <cstdlib>

#include "base/core/spelling.h"
#include "base/core/units.h"
#include "kafka/client/topic_names.h"

namespace sluice::config {

Result<std::string> ValueReader::text(const YamlNode& node) const {
  if (node.kind == YamlNode::Kind::Null) return node.refuse("has no value");
  if (node.kind != YamlNode::Kind::Scalar) return node.refuse("must be one value");
  constexpr std::string_view opener = "${env:";
  std::string out;
  std::string_view rest = node.scalar;
  for (std::size_t at = 0; (at = rest.find(opener)) != std::string_view::npos;) {
    const bool escaped = at > 0 && rest[at - 1] == '$';
    out += rest.substr(0, at);
    rest.remove_prefix(at + opener.size());
    if (escaped) {
      out += opener.substr(1);
      continue;
    }
    const std::size_t end = rest.find('}');
    if (end == 0 || end == std::string_view::npos) return node.refuse("must say ${env:NAME}");
    const std::string name(rest.substr(0, end));
    rest.remove_prefix(end + 1);
    const char* const value = environment_ == Environment::Read ? std::getenv(name.c_str()) : "";
    if (value == nullptr) {
      return node.refuse(formatted("needs the environment variable {}, which is not set",
                                   name.substr(0, name.find_first_of(":= "))));
    }
    out += value;
  }
  return out += rest;
}

Result<std::optional<std::string>> ValueReader::text_under(const YamlNode& map,
                                                           std::string_view key) const {
  const YamlNode* const node = map.find(key);
  if (node == nullptr) return std::nullopt;
  return text(*node);
}

Result<std::vector<std::string>> ValueReader::texts(const YamlNode& node) const {
  const auto items = SLUICE_TRY(node.items());
  std::vector<std::string> all;
  all.reserve(items.size());
  for (const YamlNode& item : items) all.push_back(SLUICE_TRY(text(item)));
  return all;
}

Result<std::string> ValueReader::word(const YamlNode& node) const {
  const std::string whole = SLUICE_TRY(text(node));
  // Taken as it stands, `${KEY}` would be a hash key that anyone can guess, or a header's name.
  const std::string_view typed = trim(node.scalar);
  if (typed.starts_with("${") && !typed.starts_with("${env:")) {
    return node.refuse("must say ${env:NAME}");
  }
  if (trim(whole).empty()) return node.refuse("is empty");
  return std::string(trim(whole));
}

Result<std::string> ValueReader::path(const YamlNode& node) const {
  const std::string given = SLUICE_TRY(word(node));
  if (given.starts_with("~/")) return node.refuse("must say ${env:HOME} in place of ~");
  return (directory_ / given).string();
}

Result<std::chrono::milliseconds> positive_duration(const std::string& text) {
  const auto duration = SLUICE_TRY(parse_duration(text));
  if (duration.count() == 0) return fail(Fault::Invalid, "expected a duration above 0");
  return duration;
}

std::function<Result<std::string>(const std::string&)> one_of(std::vector<std::string> names,
                                                              std::string_view what) {
  return [names = std::move(names), what](const std::string& name) -> Result<std::string> {
    if (std::ranges::contains(names, name)) return name;
    const auto near = near_name(name, names);
    return fail(Fault::Invalid, "the file has no such {}{}", what,
                near ? formatted("; did you mean {}?", *near) : "");
  };
}

Result<std::string> topic_glob(const std::string& glob) {
  std::string example;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    const std::size_t close = glob[at] == '[' ? glob.find(']', at + 2) : std::string::npos;
    const bool is_wild = close != std::string::npos || glob[at] == '*' || glob[at] == '?';
    example += is_wild ? 'a' : glob[at];
    if (close != std::string::npos) at = close;
  }
  if (client::is_topic_name(example)) return glob;
  return fail(Fault::Invalid,
              "no topic can have such a name; write a name or a glob such as \"orders*\", and "
              "several as [a, b]");
}

Result<std::string> glob_among(const std::string& glob, const std::vector<std::string>& names,
                               std::string_view what) {
  if (std::ranges::any_of(names, [&](const auto& name) { return glob_matches(glob, name); })) {
    return glob;
  }
  std::vector<std::string> known = names;
  std::erase(known, "");
  std::ranges::sort(known);
  known.erase(std::ranges::unique(known).begin(), known.end());
  if (const auto near = near_name(glob, known)) {
    return fail(Fault::Invalid, "it matches no {}; did you mean {}?", what, *near);
  }
  return fail(Fault::Invalid, "it matches no {}; the file has {}", what,
              known.empty() ? "none" : join(known, ", "));
}

}  // namespace sluice::config
