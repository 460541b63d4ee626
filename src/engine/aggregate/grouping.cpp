#include "engine/aggregate/grouping.h"

#include <algorithm>

#include "base/core/strings.h"

namespace sluice::aggregate {
namespace {

Result<> add_stat(std::string_view text, Grouping& grouping) {
  using enum StatFunction::Kind;
  constexpr std::pair<std::string_view, StatFunction> functions[] = {{"sum", {Sum}},
                                                                     {"min", {Min}},
                                                                     {"max", {Max}},
                                                                     {"avg", {Average}},
                                                                     {"distinct", {Distinct}},
                                                                     {"p50", {Percentile, 50}},
                                                                     {"p95", {Percentile, 95}},
                                                                     {"p99", {Percentile, 99}}};
  const std::size_t colon = text.find(':');
  const std::string name = ascii_lower(trim(text.substr(0, colon)));
  if (name == "count")
    return fail(Fault::Invalid, "every group has its count, so leave this one out");
  for (const auto& [known, function] : functions) {
    if (name != known || colon == std::string_view::npos) continue;
    grouping.targets.push_back(SLUICE_TRY(filter::Target::parse(text.substr(colon + 1))));
    grouping.functions.push_back(function);
    return {};
  }
  return fail(Fault::Invalid,
              "expected sum, min, max, avg, distinct, p50, p95 or p99, a colon and a target, as in "
              "'sum:$.retries'");
}

}  // namespace

Result<Grouping> Grouping::parse(std::span<const std::string> by,
                                 std::span<const std::string> stats) {
  if (by.size() > max_group_targets || stats.size() > max_stats) {
    const Error refusal{
        Fault::Invalid,
        formatted("a summary groups by at most {} targets, and has at most {} stats",
                  max_group_targets, max_stats)};
    return fail(refusal.with(ErrorField::Member, stats.size() > max_stats ? "stats" : "by"));
  }
  const auto refuse = [](const Error& error, std::string_view what, std::string_view list,
                         std::size_t index) {
    return fail(error.within(formatted("{} {}", what, index + 1))
                    .with(ErrorField::Member, formatted("{}[{}]", list, index)));
  };
  Grouping grouping;
  for (std::size_t index = 0; index < by.size(); ++index) {
    auto target = filter::Target::parse(by[index]);
    if (!target) return refuse(target.error(), "group target", "by", index);
    grouping.targets.push_back(*std::move(target));
  }
  for (std::size_t index = 0; index < stats.size(); ++index) {
    auto added = add_stat(stats[index], grouping);
    // The stats are the members of one JSON object.
    if (std::ranges::contains(stats.first(index), stats[index]))
      added = fail(Fault::Invalid, "it is given twice");
    if (!added) return refuse(added.error(), "stat", "stats", index);
  }
  return grouping;
}

std::string Grouping::member(std::size_t target) const {
  return target < by_count() ? formatted("by[{}]", target)
                             : formatted("stats[{}]", target - by_count());
}

}  // namespace sluice::aggregate
