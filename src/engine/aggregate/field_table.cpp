#include "engine/aggregate/field_table.h"

#include <algorithm>
#include <functional>
#include <tuple>

namespace sluice::aggregate {
namespace {

std::size_t bytes_to_count(const std::string& value) { return value.size() + 80; }

void keep_commonest(std::vector<Occurrences>& list, std::size_t most) {
  std::ranges::sort(list, [](const Occurrences& left, const Occurrences& right) {
    return std::tie(right.count, left.text) < std::tie(left.count, right.text);
  });
  list.resize(std::min(list.size(), most));
}

}  // namespace

void FieldTable::merge(FieldSample& sample) {
  records_ += sample.records;
  more_ = more_ || sample.more;
  for (auto& [counts, values] : sample.fields) {
    if (entries_.size() == max_fields && !places_.contains(counts.path)) {
      more_ = true;
      continue;
    }
    const auto [place, added] = places_.try_emplace(counts.path, entries_.size());
    if (added) entries_.push_back({{.path = counts.path}});
    Entry& entry = entries_[place->second];
    entry.counts.count += counts.count;
    entry.counts.error += counts.error;
    std::ranges::transform(entry.counts.types, counts.types, entry.counts.types.begin(),
                           std::plus());
    if (!entry.counts.example) entry.counts.example = std::move(counts.example);
    for (auto& [text, count] : values) {
      const auto [value, is_new] = entry.values.try_emplace(std::move(text));
      value->second += count;
      if (is_new) bytes_ += bytes_to_count(value->first);
    }
    if (entry.values.size() > room_) thin_out(entry);
  }
  while (bytes_ > memory_) {
    room_ /= 2;
    for (Entry& entry : entries_) thin_out(entry);
  }
}

void FieldTable::thin_out(Entry& entry) {
  std::vector<std::uint64_t> counts;
  counts.reserve(entry.values.size());
  for (const auto& [text, count] : entry.values) counts.push_back(count);
  const std::uint64_t taken_off = surplus(counts, room_);
  entry.counts.error += taken_off;
  for (auto value = entry.values.begin(); value != entry.values.end();) {
    if (value->second > taken_off) {
      (value++)->second -= taken_off;
    } else {
      bytes_ -= bytes_to_count(value->first);
      value = entry.values.erase(value);
    }
  }
}

std::vector<FieldProfile> FieldTable::profiles(std::size_t top) const {
  constexpr std::array<const char*, json_kinds> kinds{"null",   "boolean", "number",
                                                      "string", "array",   "object"};
  std::vector<FieldProfile> profiles;
  for (const auto& [counts, values] : entries_) {
    FieldProfile& profile = profiles.emplace_back(counts.path, counts.count);
    for (std::size_t kind = 0; kind < json_kinds; ++kind) {
      if (counts.types[kind] > 0) profile.types.push_back({kinds[kind], counts.types[kind]});
    }
    keep_commonest(profile.types, json_kinds);
    for (const auto& [text, count] : values) profile.top.push_back({text, count});
    keep_commonest(profile.top, top);
    profile.top.shrink_to_fit();
    if (counts.error == 0) profile.distinct = values.size();
    profile.error = counts.error;
    profile.example = counts.example;
  }
  std::ranges::stable_sort(profiles, {}, [](const FieldProfile& profile) {
    return profile.path.starts_with("header") ? 2 : profile.path.starts_with("key") ? 1 : 0;
  });
  return profiles;
}

}  // namespace sluice::aggregate
