#include "server/api/mcp/arguments.h"

#include <algorithm>

namespace sluice::server {
namespace {

/// An argument that some tools take. Its description is all that an assistant knows of it.
struct ToolArgument {
  std::string_view name;
  /// Members of its schema, as JSON.
  std::string_view shape;
  std::string_view description;
};

constexpr std::string_view a_string = R"("type":"string")";
constexpr std::string_view a_boolean = R"("type":"boolean")";
constexpr std::string_view an_integer = R"("type":"integer")";
constexpr std::string_view some_strings = R"("type":"array","items":{"type":"string"})";

constexpr ToolArgument tool_arguments[] = {
    {"cluster", a_string, "Needed only when there are several. A call without it names them."},
    {"names", some_strings, "Only these topics: names, or globs such as orders*."},
    {"group", a_string, "A consumer group, to get its partitions one by one."},
    {"topics", some_strings, "Names, or globs such as orders*."},
    {"conditions", some_strings,
     "All have to hold. Each is TARGET OP [VALUE], such as `$.status = FAILED`, `$.retries > 3` or "
     "`header:trace-id missing`. TARGET is a JSONPath into the value, key, key:PATH or "
     "header:NAME. OP is =, !=, <, <=, >, >=, contains, matches, exists or missing."},
    {"filter",
     R"("type":"object","required":["mode","text"],"properties":{)"
     R"("mode":{"type":"string","enum":["contains","regex","jsonpath","script"]},)"
     R"("text":{"type":"string"},"anywhere":{"type":"boolean"},"word":{"type":"boolean"}})",
     "A test of the whole value. contains and regex ignore case, and with anywhere they look in "
     "keys and headers too. With word, contains finds whole words, which is quickest for an id."},
    {"key", a_string, "Only records with exactly this key."},
    {"latest", a_boolean,
     "Only each key's last record, and no deleted keys: the topic's current state."},
    {"from", a_string, "The start: ISO 8601, epoch milliseconds, or such as -15m or -2h."},
    {"to", a_string, "The end, which is included."},
    {"recent", an_integer, "Look only at this many of the newest records."},
    {"partitions", R"("type":"array","items":{"type":"integer"})", "Only these partitions."},
    {"offset", an_integer, "Start at this offset."},
    {"toOffset", an_integer, "End at this offset, which is included."},
    {"keySerde", a_string, "How to decode keys, if the topic's own serde is wrong."},
    {"valueSerde", a_string, "The same for values."},
    {"maxTime", a_string, "Stop after this long: 30s by default, and 5m at most."},
    {"newest", a_boolean, "Go newest first."},
    {"sort", R"("type":"string","enum":["time"])",
     "Merge the matches of all the topics into one timeline. A topic that cannot be read is named "
     "in failedTopics."},
    {"preview", an_integer,
     "The most bytes to give of a key, a value or the headers: 1000 by default. What is longer is "
     "named in cut. Times pageSize, it may be up to 262144."},
    {"cursor", a_string, "From `next` of an earlier answer."},
    {"pass",
     R"("type":"array","items":{"type":"object","properties":{"topic":{"type":"string"},)"
     R"("partition":{"type":"integer"},"offset":{"type":"integer"}}})",
     "Records that cannot be read, to go past. Take them from failedAt."},
    {"by", some_strings,
     "Targets to group by: a JSONPath such as $.customer.city, key, header:NAME, topic, partition, "
     "schema, or time:DURATION such as time:1m. A missing field groups as null."},
    {"stats", some_strings,
     "For each group, FUNCTION:TARGET such as sum:$.retries. FUNCTION is sum, min, max, avg, "
     "distinct, p50, p95 or p99."},
    {"top", an_integer,
     "Only this many of the largest groups, or of each field's commonest values."},
    {"pageSize", an_integer, "The most items to give, up to 200."},
    {"skip", an_integer, "From `next` of an earlier answer."},
};

}  // namespace

json::Object input_schema(std::span<const std::string_view> names) {
  json::Object properties;
  for (const std::string_view name : names) {
    const ToolArgument& argument = *std::ranges::find(tool_arguments, name, &ToolArgument::name);
    std::string schema = formatted(R"({{{},"description":)", argument.shape);
    json::append_string(schema, argument.description);
    properties.add(name, json::Raw{schema += '}'});
  }
  json::Object schema;
  schema.add("type", "object").add("properties", properties).add("additionalProperties", false);
  if (std::ranges::contains(names, "topics")) schema.add("required", json::Raw{R"(["topics"])"});
  return schema;
}

}  // namespace sluice::server
