#include "engine/aggregate/group_table.h"

#include <algorithm>

#include "engine/aggregate/stat_counters.h"
#include "engine/aggregate/value_key.h"
#include "engine/spill/packing.h"

namespace sluice::aggregate {
namespace {

constexpr std::size_t most_groups_on_a_page = 1000;
constexpr std::size_t most_bytes_on_a_page = mib;

Group unpack_group(Bytes key, Bytes stats) {
  Group group{.count = ~spill::unpack_ordered<std::uint64_t>(key)};
  while (!key.empty()) group.by.push_back(unpack_value(key));
  while (!stats.empty()) group.stats.emplace_back(spill::unpack_text(stats));
  return group;
}

}  // namespace

GroupTable::GroupTable(const Grouping& grouping, spill::Allowance allowance)
    : grouping_(grouping),
      allowance_(std::move(allowance)),
      counters_(allowance_),
      not_numbers_(grouping.functions.size()) {}

Result<> GroupTable::merge(const GroupCounts& counts) {
  SLUICE_TRY(counts.status);
  for (std::size_t number = 0; number < counts.counters.size(); ++number)
    SLUICE_TRY(counters_.add(counts.counters.key(number), counts.counters.counter(number)));
  seen_ |= counts.seen;
  std::ranges::transform(not_numbers_, counts.not_numbers, not_numbers_.begin(), std::plus());
  return {};
}

Result<> GroupTable::rank(spill::Sorter& ranked) {
  std::string key;
  std::string stats;
  std::vector<StatReader> readers;
  const auto close_group = [&]() -> Result<> {
    if (key.empty()) return {};
    stats.clear();
    for (const StatReader& reader : readers) spill::pack_text(stats, reader.result());
    return ranked.add(key, stats);
  };
  // A group's count comes first, and the counters of its statistics straight after.
  SLUICE_TRY(counters_.drain([&](Bytes name, const spill::CounterValue& counter) -> Result<> {
    if (!key.empty()) {
      if (const Bytes values = Bytes(key).substr(sizeof counter.count); name.starts_with(values)) {
        readers[name[values.size()] - 1].add(name.substr(values.size() + 1), counter);
        return {};
      }
    }
    SLUICE_TRY(close_group());
    ++size_;
    largest_ = std::max(largest_, counter.count);
    key.clear();
    spill::pack_ordered(key, ~counter.count);
    key += name.substr(0, name.size() - 1);
    readers.clear();
    for (const StatFunction function : grouping_.functions) readers.emplace_back(function);
    return {};
  }));
  return close_group();
}

Result<> GroupTable::drain_in_order(spill::Sorter& ranked,
                                    const spill::Sorter::Visitor& visit) const {
  const auto by = std::span(grouping_.targets).first(grouping_.by_count());
  const auto time = std::ranges::find(by, filter::Target::Part::Time, &filter::Target::part);
  if (time == by.end()) return ranked.drain(visit);

  spill::Sorter timed(allowance_.part(2));
  SLUICE_TRY(ranked.drain([&](Bytes key, Bytes stats) {
    Bytes values = key.substr(sizeof(std::uint64_t));
    for (auto before = by.begin(); before != time; ++before) take_value(values);
    return timed.add(std::string(take_value(values)).append(key), stats);
  }));
  return timed.drain([&](Bytes key, Bytes stats) {
    take_value(key);
    return visit(key, stats);
  });
}

Result<> GroupTable::finish(std::optional<std::uint64_t> top, const PageVisitor& visit) {
  spill::Sorter ranked(allowance_.part(2), top);
  SLUICE_TRY(rank(ranked));

  std::vector<Group> page;
  std::size_t page_bytes = 0;
  bool first = true;
  SLUICE_TRY(drain_in_order(ranked, [&](Bytes key, Bytes stats) -> Result<> {
    if (page.size() == most_groups_on_a_page || page_bytes > most_bytes_on_a_page) {
      SLUICE_TRY(
          visit({.groups = page, .largest = largest_, .first = std::exchange(first, false)}));
      page.clear();
      page_bytes = 0;
    }
    page.push_back(unpack_group(key, stats));
    page_bytes += key.size() + stats.size();
    return {};
  }));
  if (page.empty()) return {};
  return visit({.groups = page, .largest = largest_, .first = first, .last = true});
}

}  // namespace sluice::aggregate
