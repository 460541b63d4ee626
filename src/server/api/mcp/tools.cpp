#include "server/api/mcp/tools.h"

#include <algorithm>

#include "base/core/strings.h"
#include "server/api/listings.h"
#include "server/api/mcp/arguments.h"
#include "server/api/mcp/page.h"

namespace sluice::server {
namespace {

constexpr std::int64_t usual_listing = 50;

/// A page of a list that is known whole.
ToolAnswer page_of(AnswerPage& page, std::string_view name, const std::vector<json::Object>& items,
                   const json::Object& more = {}) {
  for (const json::Object& item : items) page.offer(item.text());
  json::Object answer = answer_head(/*whole=*/true, {}, page.next());
  return {answer.merge(more).add("total", items.size()).add(name, json::Raw{page.items()})};
}

Result<ToolAnswer> topics_tool(const ToolCall& tool) {
  const std::vector<std::string> names = tool.arguments.texts("names");
  if (std::ranges::any_of(names, [](const std::string& name) { return name.contains('\0'); }))
    tool.arguments.refuse("names", "a name has a NUL in it");
  AnswerPage page(tool.arguments, usual_listing);
  SLUICE_TRY(tool.call.check(tool.arguments));
  return page_of(page, "topics", SLUICE_TRY(readable_topics(tool.call, tool.cluster, names)));
}

Result<ToolAnswer> lag_tool(const ToolCall& tool) {
  const auto name = tool.arguments.text("group");
  AnswerPage page(tool.arguments, usual_listing);
  SLUICE_TRY(tool.call.check(tool.arguments));
  if (!name) return page_of(page, "groups", SLUICE_TRY(readable_groups(tool.call, tool.cluster)));
  const GroupListing group = SLUICE_TRY(readable_group(tool.call, tool.cluster, *name));
  return page_of(page, "partitions", group.partitions, group.summary);
}

/// The arguments of a tool that reads records: those that choose them, and its `own`.
std::vector<std::string_view> reading_and(std::initializer_list<std::string_view> own) {
  std::vector<std::string_view> names{"topics"};
  names.insert(names.end(), own);
  names.insert(names.end(), {"conditions", "filter", "key", "latest", "from", "to", "recent",
                             "partitions", "offset", "toOffset", "keySerde", "valueSerde", "pass",
                             "maxTime", "cluster", "pageSize", "skip"});
  return names;
}

Result<std::string> only_readable_cluster(const ApiCall& call) {
  std::vector<std::string> names;
  for (const ServedCluster& cluster : call.setup().clusters) {
    if (call.rights().allows_somewhere(access::Permission::Read, cluster.place))
      names.push_back(cluster.place.cluster);
  }
  if (names.size() == 1) return names.front();
  if (names.empty()) return fail(Fault::Denied, "you do not have messages.read on any cluster");
  return fail(Fault::Invalid, "there are several clusters: give {} as cluster",
              join(names, " or "));
}

}  // namespace

json::Object McpTool::describe() const {
  return json::Object()
      .add("name", name)
      .add("description", description)
      .add("inputSchema", input_schema(arguments))
      .add("annotations", json::Object().add("readOnlyHint", true));
}

std::span<const McpTool> mcp_tools() {
  static const std::vector<McpTool> tools{
      {"topics",
       "List the Kafka topics that you may read, with their partitions and the most records that "
       "each can hold.",
       {"names", "cluster", "pageSize", "skip"},
       topics_tool},
      {"fields",
       "Describe the fields of a topic's records: each path, its types, how many records have it, "
       "and its commonest values. Call it to learn the paths for conditions and summaries. With no "
       "range, it looks at the newest 1000 records.",
       reading_and({"top"}), fields_tool},
      {"search",
       "Get the records that match, 10 at a time, oldest first in each partition. To follow an id "
       "across topics, give topics [\"*\"], a contains filter and sort. To count, use summarise.",
       reading_and({"newest", "sort", "preview", "cursor"}), search_tool},
      {"summarise",
       "Count the matching records by group, with exact sums and other statistics. The largest "
       "group comes first, and time buckets are in time order. For a plain count, group by topic.",
       reading_and({"by", "stats", "top"}), summarise_tool},
      {"lag",
       "List consumer groups with the offsets that each has left to read, or show one group "
       "partition by partition.",
       {"group", "cluster", "pageSize", "skip"},
       lag_tool},
  };
  return tools;
}

Result<ToolAnswer> run_tool(ApiCall& call, const McpTool& tool, json::Members& arguments,
                            const std::optional<std::string>& usual_cluster) {
  call.entry().action = formatted("mcp.{}", tool.name);
  auto name = arguments.text("cluster");
  if (!name) name = usual_cluster;
  if (!name) name = SLUICE_TRY(only_readable_cluster(call));
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster(*name));
  return tool.run({call, cluster, arguments, tool.arguments});
}

}  // namespace sluice::server
