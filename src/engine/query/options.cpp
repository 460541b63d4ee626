#include "engine/query/options.h"

#include <ranges>

#include "engine/query/option_types.h"

namespace sluice::query {
namespace {

using client::PartitionId;
using filter::FilterMode;
using json::Members;
using std::chrono::milliseconds;
using enum Section;

constexpr PartitionId last_partition = std::numeric_limits<PartitionId>::max();

/// A row for a member that is absent or holds one value of `type`.
template <typename T, typename Type>
SearchOption valued(std::optional<T> Search::* field, const Type& type, Spelling spelling) {
  const std::string_view name = spelling.member;
  return {spelling,
          [=](Search& search, std::string_view text) {
            return type.parse(text).transform([&](T value) { search.*field = std::move(value); });
          },
          [=](Search& search, Members& members) {
            return (search.*field = type.read(members, name)).has_value();
          },
          [=](const Search& search, json::Object& object) {
            if (search.*field) object.add(name, type.show(*(search.*field)));
          }};
}

/// A row for a ceiling, which takes a value of `type` or the word `none`.
template <typename T, typename Type>
SearchOption ceiling(Ceiling<T> Search::* field, const Type& type, Spelling spelling) {
  const std::string_view name = spelling.member;
  return {spelling,
          [=](Search& search, std::string_view text) -> Result<> {
            search.*field = {.given = true};
            if (ascii_lower(trim(text)) == "none") return {};
            return type.parse(text).transform([&](T most) { (search.*field).most = most; });
          },
          [=](Search& search, Members& members) {
            const auto node = members.node(name);
            if (node && node->text() != "none") (search.*field).most = type.read(members, name);
            return (search.*field).given = node.has_value();
          },
          [=](const Search& search, json::Object& object) {
            if (const auto& [given, most] = search.*field; given)
              most ? object.add(name, type.show(*most)) : object.add(name, "none");
          }};
}

/// A row for a member that is on or off.
SearchOption toggle(bool Search::* field, Spelling spelling) {
  const std::string_view name = spelling.member;
  return {spelling,
          [=](Search& search, std::string_view /*text*/) {
            search.*field = true;
            return Result<>();
          },
          [=](Search& search, Members& members) { return search.*field = members.flag(name); },
          [=](const Search& search, json::Object& object) {
            if (search.*field) object.add(name, true);
          }};
}

/// A row for a list of texts. `list` finds it in a search, whether that is const or not.
SearchOption texts(auto list, Spelling spelling) {
  const std::string_view name = spelling.member;
  spelling.repeats = true;
  return {spelling,
          [=](Search& search, std::string_view text) {
            list(search).emplace_back(text);
            return Result<>();
          },
          [=](Search& search, Members& members) {
            return !(list(search) = members.texts(name)).empty();
          },
          [=](const Search& search, json::Object& object) { object.add(name, list(search)); }};
}

/// The same for a list that the JSON leaves out when it is empty.
SearchOption list(std::vector<std::string> Search::* field, Spelling spelling) {
  SearchOption option = texts([field](auto& search) -> auto& { return search.*field; }, spelling);
  option.write = [field, write = option.write](const Search& search, json::Object& object) {
    if (!(search.*field).empty()) write(search, object);
  };
  return option;
}

const ChoiceType<FilterMode>& filter_modes() {
  static const ChoiceType<FilterMode> modes{{"contains", "regex", "jsonpath", "script"}};
  return modes;
}

/// A row for one of the four flags that give the main filter. JSON has one member for them all.
SearchOption main_filter(FilterMode mode, std::string_view flag, std::string_view value,
                         std::string_view help) {
  return {{.flag = flag, .value = value, .help = help, .rivals = "filter"},
          [mode](Search& search, std::string_view text) {
            search.filter.box = {mode, std::string(text)};
            return Result<>();
          }};
}

bool read_filter(Search& search, Members& members) {
  auto object = members.object("filter");
  if (!object) return false;
  const auto mode = filter_modes().read(*object, "mode");
  if (!mode) object->refuse("mode", "it is required");
  search.filter.box = {mode.value_or(FilterMode::Contains), object->required_text("text")};
  search.filter.anywhere = object->flag("anywhere");
  search.filter.word = object->flag("word");
  return true;
}

void write_filter(const Search& search, json::Object& object) {
  if (const auto& box = search.filter.box) {
    auto members = json::Object().add("mode", name_of(box->mode)).add("text", box->text);
    if (search.filter.word) members.add("word", true);
    object.add("filter", members.add("anywhere", search.filter.anywhere));
  }
}

Result<> parse_anywhere(Search& search, std::string_view /*text*/) {
  search.filter.anywhere = true;
  return {};
}

/// With no text, the flag bounds that of --contains.
Result<> parse_word(Search& search, std::string_view text) {
  search.filter.word = true;
  if (text.empty() && !search.filter.box) return fail(Fault::Invalid, "give the word to look for");
  if (text.empty()) return {};
  if (search.filter.box) {
    return fail(Fault::Invalid,
                "it took the argument after it for its text, and there is a filter already; "
                "--where adds more tests");
  }
  search.filter.box = {FilterMode::Contains, std::string(text)};
  return {};
}

Result<> parse_partitions(Search& search, std::string_view list) {
  for (const std::string_view item : split(list, ','))
    search.partitions.push_back(SLUICE_TRY(parse_whole<PartitionId, 0>(item)));
  return {};
}

bool read_partitions(Search& search, Members& members) {
  for (const std::int64_t id : members.integers("partitions", 0, last_partition))
    search.partitions.push_back(static_cast<PartitionId>(id));
  return !search.partitions.empty();
}

void write_partitions(const Search& search, json::Object& object) {
  object.add("partitions", search.partitions);
}

Result<> parse_pass(Search& search, std::string_view text) {
  if (const auto pieces = split(text, ':'); pieces.size() == 3 && !pieces[0].empty()) {
    const auto partition = parse_whole<PartitionId, 0>(pieces[1]);
    const auto offset = parse_whole<Offset, 0>(pieces[2]);
    if (partition && offset) {
      search.pass.insert({{std::string(pieces[0]), *partition}, *offset});
      return {};
    }
  }
  return fail(Fault::Invalid, "expected TOPIC:PARTITION:OFFSET, such as orders:0:1234");
}

bool read_pass(Search& search, Members& members) {
  for (Members& place : members.objects("pass")) search.pass.insert(read_place(place));
  return !search.pass.empty();
}

void write_pass(const Search& search, json::Object& object) {
  const auto as_json = [](const RecordPlace& place) { return to_json(place); };
  if (!search.pass.empty()) object.add("pass", search.pass | std::views::transform(as_json));
}

Result<std::string> parse_text(std::string_view text) { return std::string(text); }

Result<std::string> parse_group(std::string_view name) {
  return name.empty() ? fail(Fault::Invalid, "name the group") : parse_text(name);
}

std::vector<SearchOption> make_options() {
  const TextType<std::string> text{parse_text};
  const TextType<milliseconds, std::string> duration{
      parse_duration, [](const milliseconds& time) { return formatted("{}ms", time.count()); }};
  const WholeType<Offset, 0> offset;
  const WholeType<std::uint64_t, 1> count;
  return {
      texts([](auto& search) -> auto& { return search.topics; }, {.member = "topics"}),

      main_filter(FilterMode::Contains, "--contains", "TEXT",
                  "The value contains this text, in any case"),
      main_filter(FilterMode::Regex, "--regex", "PATTERN",
                  "The value matches this pattern, in any case"),
      main_filter(FilterMode::JsonPath, "--jsonpath", "PATH",
                  "This path selects something in the value"),
      main_filter(FilterMode::Script, "--script", "BODY|@FILE",
                  "This JavaScript function body returns something truthy"),
      {{Filter, "", "-w,--word", "[TEXT]",
        "Like --contains, with no letter, digit or _ on either side; an index serves this"},
       parse_word},
      {{.member = "filter"}, {}, read_filter, write_filter},
      texts([](auto& search) -> auto& { return search.filter.conditions; },
            {Filter, "conditions", "--where", "CONDITION",
             "TARGET OP [VALUE], such as '$.retries > 3 and header:trace-id missing'; may be "
             "repeated"}),
      {{Filter, "", "--anywhere", "",
        "Make --contains, --word and --regex search keys and headers too"},
       parse_anywhere},
      valued(&Search::key, text,
             {Filter, "key", "--key", "KEY", "Only records with exactly this key"}),
      toggle(&Search::key_partition,
             {Filter, "keyPartition", "--key-partition", "",
              "Look first in the partition that Java's partitioner gives --key"}),
      toggle(&Search::latest, {Filter, "latest", "--latest", "",
                               "Only each key's last record, and no deleted keys"}),

      list(&Search::by, {Summary, "by", "--by", "TARGET",
                         "Count the matches for each value of this, such as '$.status', key, "
                         "header:NAME, topic, partition, schema or time:1m; may be repeated"}),
      list(&Search::stats, {Summary, "stats", "--stat", "FUNCTION:TARGET",
                            "sum, min, max, avg, distinct, p50, p95 or p99 for each group, such as "
                            "'sum:$.retries'; may be repeated"}),
      toggle(&Search::fields, {.member = "fields"}),
      valued(&Search::top, count, {Summary, "top", "--top", "N", "Only the N largest groups"}),

      // Their flags are those that `sluice produce` has too.
      valued(&Search::key_serde, text, {.member = "keySerde"}),
      valued(&Search::value_serde, text, {.member = "valueSerde"}),
      valued(
          &Search::hide_nulls, ChoiceType<bool>{{"show", "hide"}},
          {Decoding, "avroNulls", "--avro-nulls", "CHOICE", "show (default) or hide null fields"}),
      valued(&Search::unions, ChoiceType<schema::Unions>{{"plain", "short", "full"}},
             {Decoding, "avroUnions", "--avro-unions", "CHOICE",
              "plain (default), or wrapped in the branch's short or full name"}),

      {{Range, "partitions", "-p,--partition", "N[,N...]", "Only these partitions", true},
       parse_partitions,
       read_partitions,
       write_partitions},
      valued(&Search::offset, offset,
             {Range, "offset", "--offset", "N", "Start at this offset", false, "start"}),
      valued(&Search::from, TimeType{parse_start_time},
             {Range, "from", "--from", "TIME",
              "Start at this time: ISO 8601, epoch milliseconds, or -15m", false, "start"}),
      valued(&Search::from_group, TextType<std::string>{parse_group},
             {Range, "fromGroup", "--from-group", "GROUP",
              "Start where this group has committed, without joining it", false, "start"}),
      valued(&Search::to, TimeType{parse_end_time},
             {Range, "to", "--to", "TIME", "End with this day, minute or second, inclusive"}),
      valued(&Search::to_offset, offset,
             {Range, "toOffset", "--to-offset", "N", "End at this offset, inclusive"}),
      valued(&Search::lateness, duration,
             {Range, "lateness", "--lateness", "DURATION",
              "Leave a partition at its first record this far past --to"}),
      valued(&Search::recent, count,
             {Range, "recent", "--recent", "N",
              "Look only at the newest N records, newest first; with --follow, start with them"}),
      toggle(&Search::newest,
             {Range, "newest", "--newest", "", "Go newest first, as far back as it takes"}),
      toggle(&Search::follow, {Range, "follow", "--follow", "",
                               "Keep reading; starts at the end unless a start is given"}),
      valued(&Search::sort, ChoiceType<SortOrder>{{"time"}},
             {Range, "sort", "--sort", "time", "Merge all matches into one timeline"}),
      valued(&Search::cursor, TextType<Cursor, std::string>{decode_cursor, encode_cursor},
             {Range, "cursor", "--cursor", "CURSOR|@FILE", "Continue a read that stopped early"}),
      {{Range, "pass", "--pass", "TOPIC:PARTITION:OFFSET",
        "Go on if the read fails at this record; may be repeated", true},
       parse_pass,
       read_pass,
       write_pass},
      valued(&Search::isolation,
             ChoiceType<client::Isolation>{{"committed", "uncommitted"}, "read_"},
             {Range, "isolation", "--isolation", "LEVEL", "committed (default) or uncommitted"}),

      valued(&Search::limit, count, {Limits, "limit", "-c,--limit", "N", "Stop at the Nth match"}),
      ceiling(&Search::max_scan, count,
              {Limits, "maxScan", "--max-scan", "N|none", "Stop after scanning this many records"}),
      ceiling(&Search::max_time, duration,
              {Limits, "maxTime", "--max-time", "DURATION|none",
               "Stop after this long; a server has a default"}),
      valued(&Search::max_rate, WholeType<std::uint64_t, 1>{parse_rate},
             {Limits, "maxRate", "--max-rate", "SIZE", "Fetch at most this much a second"}),
      toggle(&Search::no_index, {Limits, "noIndex", "--no-index", "",
                                 "Scan everything, even where there is an index"}),
      valued(&Search::broker_timeout, duration,
             {Limits, "brokerTimeout", "--broker-timeout", "DURATION",
              "How long a running read waits for a missing leader (default 30s)"}),
  };
}

}  // namespace

std::span<const SearchOption> search_options() {
  static const std::vector<SearchOption> options = make_options();
  return options;
}

const SearchOption& option_for(std::string_view flag) {
  return *std::ranges::find(search_options(), flag, &SearchOption::flag);
}

std::string rivalry(const SearchOption& option, std::string_view Spelling::* name) {
  std::vector<std::string> names;
  for (const SearchOption& other : search_options()) {
    if (other.rivals == option.rivals) names.emplace_back(other.*name);
  }
  return formatted("give only one of {} and {}", join({names.begin(), names.end() - 1}, ", "),
                   names.back());
}

Search read_search(Members& members, std::span<const std::string_view> only) {
  Search search;
  std::set<std::string_view> taken;
  for (const SearchOption& option : search_options()) {
    if (!option.read || (!only.empty() && !std::ranges::contains(only, option.member))) continue;
    if (option.read(search, members) && !option.rivals.empty() &&
        !taken.insert(option.rivals).second)
      members.refuse(option.member, rivalry(option, &Spelling::member));
  }
  return search;
}

json::Object to_json(const Search& search) {
  json::Object object;
  for (const SearchOption& option : search_options()) {
    if (option.write) option.write(search, object);
  }
  return object;
}

json::Object to_json(const RecordPlace& place) {
  const auto& [topic, partition] = place.partition;
  return json::Object().add("topic", topic).add("partition", partition).add("offset", place.offset);
}

RecordPlace read_place(Members& members) {
  const auto partition = members.integer("partition", 0, last_partition);
  const auto offset = members.integer("offset");
  if (!partition || !offset) members.refuse(partition ? "offset" : "partition", "it is required");
  return {{members.required_text("topic"), static_cast<PartitionId>(partition.value_or(0))},
          offset.value_or(0)};
}

Result<std::uint64_t> parse_rate(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  const auto rate = SLUICE_TRY(parse_size(text));
  if (rate == 0) return fail(Fault::Invalid, "the rate must be above zero");
  return rate;
}

std::string_view name_of(FilterMode mode) { return filter_modes().show(mode); }

}  // namespace sluice::query
