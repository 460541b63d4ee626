#include "kafka/client/topic_names.h"

#include <algorithm>
#include <cstdint>

#include "base/core/strings.h"

namespace sluice::client {

bool is_topic_name(std::string_view name) {
  constexpr std::size_t longest = 249;
  return !name.empty() && name.size() <= longest && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  });
}

bool is_plain_pattern(std::string pattern) {
  std::ranges::replace_if(pattern, [](char c) { return c == '*' || c == '?'; }, '_');
  return is_topic_name(pattern);
}

Result<std::vector<Topic>> find_topics(std::span<const std::string> patterns, Source& source,
                                       std::chrono::milliseconds wait) {
  std::vector<std::string> names;
  std::vector<std::string> globs;
  for (const auto& pattern : patterns) {
    std::string joined = pattern;
    if (std::erase(joined, ',') > 0 && is_plain_pattern(joined)) {
      return fail(Fault::Invalid,
                  "a topic name has only letters, digits, '.', '_' and '-': separate topics with "
                  "spaces, not commas");
    }
    // Such an argument is usually a piece of a filter that lost its quotes, so it is not repeated.
    if (!is_glob(pattern) && !is_topic_name(pattern)) {
      return fail(Fault::Invalid,
                  "a topic name has only letters, digits, '.', '_' and '-': put quotes around a "
                  "filter that has spaces");
    }
    (is_glob(pattern) ? globs : names).push_back(pattern);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());

  std::vector<Topic> found;
  if (!names.empty()) found = SLUICE_TRY(source.topics(names, wait));
  std::vector<Topic> all;
  if (!globs.empty()) all = SLUICE_TRY(source.topics({}, wait));
  for (const auto& glob : globs) {
    const auto before = found.size();
    std::ranges::copy_if(all, std::back_inserter(found), [&](const Topic& topic) {
      return glob_matches(glob, topic.name) && (!topic.internal || glob.starts_with('_'));
    });
    if (found.size() > before) continue;
    if (is_plain_pattern(glob)) {
      return fail(Error{Fault::NotFound, "no topic matches " + glob});
    }
    return fail(Fault::NotFound,
                "a topic argument fits no topic: if it is a filter, it needs its flag");
  }
  std::ranges::sort(found, {}, &Topic::name);
  found.erase(std::ranges::unique(found, {}, &Topic::name).begin(), found.end());
  return found;
}

PartitionId java_partition(Bytes key, PartitionId partitions) {
  // MurmurHash2, with Kafka's seed.
  constexpr std::uint32_t factor = 0x5bd1e995;
  std::uint32_t hash = 0x9747b28c ^ static_cast<std::uint32_t>(key.size());
  const auto little_endian = [](Bytes bytes) {
    std::uint32_t word = 0;
    for (auto i = bytes.size(); i-- > 0;) word = word << 8 | static_cast<unsigned char>(bytes[i]);
    return word;
  };
  for (; key.size() >= 4; key.remove_prefix(4)) {
    const std::uint32_t word = little_endian(key.substr(0, 4)) * factor;
    hash = (hash * factor) ^ ((word ^ (word >> 24)) * factor);
  }
  if (!key.empty()) hash = (hash ^ little_endian(key)) * factor;
  hash = (hash ^ (hash >> 13)) * factor;
  hash ^= hash >> 15;
  return static_cast<PartitionId>(hash & 0x7fffffff) % partitions;
}

}  // namespace sluice::client
