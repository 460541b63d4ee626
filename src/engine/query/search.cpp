#include "engine/query/search.h"

#include "base/core/strings.h"
#include "engine/aggregate/grouping.h"

namespace sluice::query {

Result<> Search::check() const {
  const std::pair<bool, std::string_view> rules[] = {
      {topics.empty() && !cursor, "name a topic to read"},
      {goes_backwards() && follow, "a read cannot both go newest first and follow"},
      {(newest || recent) && lateness, "lateness applies only to a read that goes forward"},
      {lateness && !to && !cursor, "lateness needs an end time"},
      {key_partition && !key, "reading only the key's partition needs a key"},
      {key_partition && !partitions.empty(), "choose either partitions or the key's partition"},
      {from && to && from > to, "the start time is after the end time"},
      {offset && to_offset && offset > to_offset, "the start offset is after the end offset"},
      {summarises() && follow, "a summary needs an end, so it cannot follow"},
      {summarises() && sort, "a summary has its own order: for counts over time, group by time:1m"},
      {fields && groups(), "choose either the list of fields or groups"},
      {top && !summarises(), "top is for a summary: group by something, or set a limit"},
      {fields && top > 100U, "a field shows at most 100 of its commonest values"},
      {latest && follow, "a read of each key's last record needs an end, so it cannot follow"},
      {sort && follow, "sorting needs an end, so it cannot follow"},
  };
  for (const auto& [broken, message] : rules) {
    if (broken) return fail(Fault::Invalid, "{}", message);
  }
  SLUICE_TRY(aggregate::Grouping::parse(by, stats));
  return {};
}

std::vector<filter::Target> Search::targets() const {
  return aggregate::Grouping::parse(by, stats).value_or(aggregate::Grouping()).targets;
}

bool Search::may_span_topics() const { return topics.size() != 1 || is_glob(topics.front()); }

}  // namespace sluice::query
