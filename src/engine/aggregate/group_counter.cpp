#include "engine/aggregate/group_counter.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/core/units.h"
#include "engine/aggregate/stat_counters.h"
#include "engine/aggregate/value_key.h"
#include "engine/spill/packing.h"

// A note is the size of its rest, and then for each value a tag and the text after its size.

namespace sluice::aggregate {
namespace {

constexpr std::size_t note_size_bytes = sizeof(std::uint32_t);
/// A tag is the number of a value's target, and then its kind in this many bits.
constexpr unsigned tag_kind_bits = json::Token::kind_bits;
static_assert((max_group_targets + max_stats) << tag_kind_bits <= 256);

/// However N values are shared out among the targets, they give at most 2 to the N groups.
constexpr std::size_t fewest_values_for_too_many_groups = std::bit_width(max_groups_of_a_record);

/// What the counters of one run of notes may take. Only records in very many groups come near it.
constexpr std::size_t most_folded = 64 * mib;

char* write_size(char* at, std::size_t size) {
  const auto narrow = static_cast<std::uint32_t>(size);
  std::memcpy(at, &narrow, sizeof narrow);
  return at + sizeof narrow;
}

}  // namespace

GroupCounter::GroupCounter(const Grouping& grouping)
    : grouping_(grouping),
      reader_(grouping.targets),
      choices_(grouping.by_count()),
      values_(grouping.functions.size()) {}

Result<> GroupCounter::note(record::RecordView& record, std::string& out) {
  SLUICE_TRY(reader_.load(record));
  std::size_t size = 0;
  for (const filter::TargetValue& value : reader_.all_values())
    size += 1 + note_size_bytes + value.text.size();
  const std::size_t start = out.size();
  out.resize_and_overwrite(start + note_size_bytes + size, [&](char* data, std::size_t total) {
    char* at = write_size(data + start, size);
    for (std::size_t target = 0; at != data + total; ++target) {
      for (const auto& [kind, text] : reader_.values(target)) {
        *at = static_cast<char>(target << tag_kind_bits | std::to_underlying(kind));
        at = std::ranges::copy(text, write_size(at + 1, text.size())).out;
      }
    }
    return total;
  });
  // This is checked here, so that the error names its record.
  if (reader_.all_values().size() < fewest_values_for_too_many_groups) return {};
  std::size_t most_groups = 1;
  for (std::size_t by = 0; by < choices_.size() && most_groups <= max_groups_of_a_record; ++by)
    most_groups *= std::max<std::size_t>(reader_.values(by).size(), 1);
  if (most_groups <= max_groups_of_a_record) return {};
  return unpack_note(Bytes(out).substr(start + note_size_bytes));
}

GroupCounts GroupCounter::fold(Bytes notes) {
  repeats_.clear();
  while (!notes.empty()) ++repeats_.at(spill::unpack_text(notes)).count;
  GroupCounts counts{.not_numbers = std::vector<std::uint64_t>(values_.size())};
  for (std::size_t number = 0; number < repeats_.size() && counts.status; ++number)
    counts.status = count(repeats_.key(number), repeats_.counter(number).count, counts);
  return counts;
}

Result<> GroupCounter::unpack_note(Bytes note) {
  seen_.reset();
  for (auto& each : choices_) each.clear();
  for (auto& each : values_) each.clear();
  while (!note.empty()) {
    const auto tag = spill::unpack<std::uint8_t>(note);
    const auto kind = static_cast<json::Kind>(tag & ((1U << tag_kind_bits) - 1));
    const filter::TargetValue value{kind, spill::unpack_text(note)};
    const std::size_t target = tag >> tag_kind_bits;
    seen_.set(target);
    if (target < choices_.size()) {
      pack_value(choices_[target].emplace_back(), value);
    } else if (kind != json::Kind::Null) {
      values_[target - choices_.size()].push_back(value);
    }
  }
  std::size_t groups = 1;
  for (std::vector<std::string>& each : choices_) {
    if (each.empty()) pack_value(each.emplace_back(), filter::TargetValue());
    std::ranges::sort(each);
    each.erase(std::ranges::unique(each).begin(), each.end());
    groups *= each.size();
    if (groups > max_groups_of_a_record) {
      return fail(Fault::Limit, "one record is in more than {} groups: group by fewer lists",
                  format_count(max_groups_of_a_record));
    }
  }
  return {};
}

Result<> GroupCounter::count(Bytes note, std::uint64_t times, GroupCounts& counts) {
  SLUICE_TRY(unpack_note(note));
  counts.seen |= seen_;
  first_group_ = true;
  key_.clear();
  return count_in_groups(0, times, counts);
}

Result<> GroupCounter::count_in_groups(std::size_t by, std::uint64_t times, GroupCounts& counts) {
  if (by < choices_.size()) {
    const std::size_t start = key_.size();
    for (const std::string& choice : choices_[by]) {
      key_.erase(start) += choice;
      SLUICE_TRY(count_in_groups(by + 1, times, counts));
    }
    return {};
  }
  key_ += '\0';
  counts.counters.add(key_, {.count = times});
  for (std::size_t stat = 0; stat < values_.size(); ++stat) {
    key_.back() = static_cast<char>(stat + 1);
    for (const filter::TargetValue value : values_[stat]) {
      const bool counted =
          count_value(grouping_.functions[stat], value, times, key_, counts.counters);
      if (!counted && first_group_) counts.not_numbers[stat] += times;
    }
  }
  first_group_ = false;
  if (counts.counters.bytes() < most_folded) return {};
  return fail(Fault::Limit,
              "the groups of one batch of records take more than {}: group by fewer lists",
              format_size(most_folded));
}

}  // namespace sluice::aggregate
