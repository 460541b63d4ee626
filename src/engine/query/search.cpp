#include "engine/query/search.h"

#include "base/core/strings.h"

namespace sluice::query {

Result<> Search::check() const {
  const std::pair<bool, std::string_view> rules[] = {
      {topics.empty() && !cursor, "name a topic to read"},
      {goes_backwards() && follow, "a read cannot both go newest first and follow"},
      {goes_backwards() && lateness, "lateness applies only to a read that goes forward"},
      {lateness && !to && !cursor, "lateness needs an end time"},
      {key_partition && !key, "reading only the key's partition needs a key"},
      {key_partition && !partitions.empty(), "choose either partitions or the key's partition"},
      {from && to && from > to, "the start time is after the end time"},
      {offset && to_offset && offset > to_offset, "the start offset is after the end offset"},
  };
  for (const auto& [broken, message] : rules) {
    if (broken) return fail(Fault::Invalid, "{}", message);
  }
  return {};
}

bool Search::may_span_topics() const { return topics.size() != 1 || is_glob(topics.front()); }

}  // namespace sluice::query
