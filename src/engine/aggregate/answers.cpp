#include "engine/aggregate/answers.h"

#include <ranges>

namespace sluice::aggregate {
namespace {

json::Raw as_raw(const std::string& text) { return {text}; }

}  // namespace

json::Object to_json(const Group& group, const GroupPage& page,
                     std::span<const std::string> stats) {
  json::Object named;
  for (std::size_t stat = 0; stat < stats.size(); ++stat)
    named.add(stats[stat], as_raw(group.stats[stat]));
  json::Object object;
  object.add("by", group.by | std::views::transform(as_raw));
  object.add("count", group.count).add("stats", named);
  return page.partial ? object.add("partial", true) : object;
}

json::Object to_json(const FieldProfile& field, const FieldList& list) {
  json::Object types;
  for (const auto& [name, count] : field.types) types.add(name, count);
  std::vector<json::Object> top;
  top.reserve(field.top.size());
  for (const auto& [value, count] : field.top)
    top.emplace_back().add("value", as_raw(value)).add("count", count);
  json::Object object;
  object.add("path", field.path).add("count", field.count).add("records", list.records);
  object.add("types", types).add("distinct", field.distinct).add("top", top);
  object.add("error", field.error).add("example", field.example.transform(as_raw));
  return list.partial ? object.add("partial", true) : object;
}

}  // namespace sluice::aggregate
