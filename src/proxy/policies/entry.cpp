#include "proxy/policies/entry.h"

#include <algorithm>

#include "base/core/strings.h"

namespace sluice::proxy {
namespace {

/// The size of the first step of `glob`: a star, or whatever stands for one character.
std::size_t first_glob_step(std::string_view glob) {
  if (glob.starts_with('\\')) return std::min<std::size_t>(2, glob.size());
  if (!glob.starts_with('[')) return 1;
  // A bracket that comes first is a member of the set.
  const std::size_t first = glob.starts_with("[!") || glob.starts_with("[^") ? 2 : 1;
  for (std::size_t at = first; at < glob.size(); ++at) {
    if (glob[at] == ']' && at > first) return at + 1;
    if (glob[at] == '\\') {
      ++at;
    } else if (const auto end = glob.find(":]", at);
               glob.substr(at).starts_with("[:") && end != std::string_view::npos) {
      at = end + 1;
    }
  }
  return 1;
}

std::vector<std::string> steps_of(std::string_view glob) {
  std::vector<std::string> steps;
  for (; !glob.empty(); glob.remove_prefix(steps.back().size()))
    steps.emplace_back(glob.substr(0, first_glob_step(glob)));
  return steps;
}

bool share_a_character(const std::string& one, const std::string& other) {
  constexpr std::string_view in_topic_names =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return std::ranges::any_of(in_topic_names, [&](char character) {
    return glob_matches(one, {character}) && glob_matches(other, {character});
  });
}

bool globs_overlap(const std::string& one, const std::string& other) {
  const auto left = steps_of(one);
  const auto right = steps_of(other);
  // `reached[i][j]`: some text matches both the first `i` steps of `one` and the first `j` of
  // `other`.
  std::vector reached(left.size() + 2, std::vector<bool>(right.size() + 2));
  reached[0][0] = true;
  for (std::size_t i = 0; i <= left.size(); ++i) {
    for (std::size_t j = 0; j <= right.size(); ++j) {
      if (!reached[i][j]) continue;
      if ((i < left.size() && left[i] == "*") || (j < right.size() && right[j] == "*")) {
        reached[i + 1][j] = true;
        reached[i][j + 1] = true;
      } else if (i < left.size() && j < right.size() && share_a_character(left[i], right[j])) {
        reached[i + 1][j + 1] = true;
      }
    }
  }
  return reached[left.size()][right.size()];
}

}  // namespace

Result<std::string> text_of(const Setting& setting) {
  if (setting.kind == Setting::Kind::List || setting.kind == Setting::Kind::Map) {
    return setting.refuse("must be one value; put text with brackets or \": \" in quotes");
  }
  if (setting.scalar.empty()) return setting.refuse("has no value");
  return setting.scalar;
}

Result<std::vector<std::string>> texts_of(const Setting& setting) {
  std::vector<std::string> texts;
  for (const Setting& item : SLUICE_TRY(setting.items()))
    texts.push_back(SLUICE_TRY(text_of(item)));
  return texts;
}

Result<bool> chooses(const Setting& entry, std::string_view key, std::string_view usual,
                     std::string_view other) {
  const Setting* const setting = entry.find(key);
  if (setting == nullptr) return false;
  const std::string word = ascii_lower(setting->scalar);
  if (word != usual && word != other)
    return setting->refuse(formatted("must be {} or {}", usual, other));
  return word == other;
}

Result<TopicGlobs> TopicGlobs::of(const Setting& entry) {
  const Setting* const topics = SLUICE_TRY(entry.need("topics"));
  return TopicGlobs{SLUICE_TRY(texts_of(*topics))};
}

bool TopicGlobs::cover(const std::string& topic) const {
  return std::ranges::any_of(globs,
                             [&](const std::string& glob) { return glob_matches(glob, topic); });
}

bool TopicGlobs::overlap(const std::vector<std::string>& others) const {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return std::ranges::any_of(
        others, [&](const std::string& other) { return globs_overlap(glob, other); });
  });
}

}  // namespace sluice::proxy
