#include <algorithm>

#include "app/cli/flag_values.h"
#include "app/cli/read_flags.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "base/core/time_range.h"
#include "base/core/units.h"
#include "engine/scan/decoding.h"

namespace sluice::cli {
namespace {

using Text = ReadFlags::Text;

constexpr auto parse_offset = parse_whole<client::Offset, 0>;

Result<std::uint64_t> parse_rate(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  const auto rate = SLUICE_TRY(parse_size(text));
  if (rate == 0) return fail(Fault::Invalid, "the rate must be above zero");
  return rate;
}

Result<client::Isolation> parse_isolation(std::string_view text) {
  if (text.starts_with("read_")) text.remove_prefix(5);
  if (text == "committed") return client::Isolation::Committed;
  if (text == "uncommitted") return client::Isolation::Uncommitted;
  return fail(Fault::Invalid, "expected committed or uncommitted");
}

Result<std::string> parse_group(const std::string& name) {
  if (name.empty()) return fail(Fault::Invalid, "name the group");
  return name;
}

/// `@FILE` stands for the file's text.
Result<std::string> text_or_file(const std::string& text) {
  return text.starts_with('@') ? read_text_file(text.substr(1)) : text;
}

Result<scan::Cursor> parse_cursor(const std::string& text) {
  return scan::decode_cursor(SLUICE_TRY(text_or_file(text)));
}

Result<scan::RecordPlace> parse_place(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (const auto piece : split(text, ':')) pieces.push_back(piece);
  if (pieces.size() == 3 && !pieces[0].empty()) {
    const auto partition = parse_whole<client::PartitionId, 0>(pieces[1]);
    const auto offset = parse_offset(pieces[2]);
    if (partition && offset)
      return scan::RecordPlace{{std::string(pieces[0]), *partition}, *offset};
  }
  return fail(Fault::Invalid, "expected TOPIC:PARTITION:OFFSET, such as orders:0:1234");
}

Result<> resolve_range(const ReadFlags& flags, scan::ReadRequest& request) {
  request.topics = flags.topics;
  for (const auto& list : flags.partitions) {
    for (const auto item : split(list, ',')) {
      request.partitions.push_back(
          *SLUICE_TRY(parse_flag("-p", std::string(item), parse_whole<client::PartitionId, 0>)));
    }
  }
  const Timestamp now = current_time();
  const auto start = [now](std::string_view text) { return parse_time(text, now); };
  const auto end = [now](std::string_view text) { return parse_end_time(text, now); };
  if (std::ranges::count_if(std::array{flags.offset, flags.from, flags.from_group},
                            &Text::has_value) > 1) {
    return fail(Fault::Invalid, "give only one of --offset, --from and --from-group");
  }
  if (const auto at = SLUICE_TRY(parse_flag("--offset", flags.offset, parse_offset)))
    request.start = scan::StartOffset{*at};
  if (const auto at = SLUICE_TRY(parse_flag("--from", flags.from, start)))
    request.start = scan::StartTime{*at};
  if (const auto at = SLUICE_TRY(parse_flag("--from-group", flags.from_group, parse_group)))
    request.start = scan::StartGroup{*at};
  request.to_time = SLUICE_TRY(parse_flag("--to", flags.to, end));
  request.to_offset = SLUICE_TRY(parse_flag("--to-offset", flags.to_offset, parse_offset));
  request.lateness = SLUICE_TRY(parse_flag("--lateness", flags.lateness, parse_duration));
  request.recent = SLUICE_TRY(parse_flag("--recent", flags.recent, parse_count));
  request.cursor = SLUICE_TRY(parse_flag("--cursor", flags.cursor, parse_cursor));
  for (const auto& place : flags.pass)
    request.pass.insert(*SLUICE_TRY(parse_flag("--pass", place, parse_place)));
  request.group = SLUICE_TRY(parse_flag("--group", flags.group, parse_group));
  request.newest = flags.newest;
  request.follow = flags.follow;
  return {};
}

Result<> resolve_limits(const ReadFlags& flags, scan::ReadRequest& request) {
  request.limit = SLUICE_TRY(parse_flag("--limit", flags.limit, parse_count));
  if (!is_none(flags.max_scan))
    request.max_scan = SLUICE_TRY(parse_flag("--max-scan", flags.max_scan, parse_count));
  if (!is_none(flags.max_time))
    request.max_time = SLUICE_TRY(parse_flag("--max-time", flags.max_time, parse_duration));
  request.max_rate = SLUICE_TRY(parse_flag("--max-rate", flags.max_rate, parse_rate));
  request.patience =
      SLUICE_TRY(parse_flag("--broker-timeout", flags.broker_timeout, parse_duration))
          .value_or(request.patience);
  return {};
}

Result<filter::FilterSpec> resolve_filter(const ReadFlags& flags) {
  filter::FilterSpec spec{.conditions = flags.conditions, .anywhere = flags.anywhere};
  const Text script = SLUICE_TRY(parse_flag("--script", flags.script, text_or_file));
  const std::pair<const Text&, filter::FilterMode> boxes[] = {
      {flags.contains, filter::FilterMode::Contains},
      {flags.regex, filter::FilterMode::Regex},
      {flags.jsonpath, filter::FilterMode::JsonPath},
      {script, filter::FilterMode::Script}};
  for (const auto& [text, mode] : boxes) {
    if (!text) continue;
    if (spec.box) {
      return fail(
          Fault::Invalid,
          "give only one of --contains, --regex, --jsonpath and --script; --where adds more tests");
    }
    spec.box = {mode, *text};
  }
  return spec;
}

Result<bool> parse_hide_nulls(std::string_view text) {
  if (text != "show" && text != "hide") return fail(Fault::Invalid, "expected show or hide");
  return text == "hide";
}

Result<schema::Unions> parse_unions(std::string_view text) {
  if (text == "plain") return schema::Unions::Plain;
  if (text == "short") return schema::Unions::Short;
  if (text == "full") return schema::Unions::Full;
  return fail(Fault::Invalid, "expected plain, short or full");
}

Result<schema::Style> resolve_style(const ReadFlags& flags) {
  const auto hide = SLUICE_TRY(parse_flag("--avro-nulls", flags.avro_nulls, parse_hide_nulls));
  const auto unions = SLUICE_TRY(parse_flag("--avro-unions", flags.avro_unions, parse_unions));
  return schema::Style{hide.value_or(false), unions.value_or(schema::Unions::Plain)};
}

Result<> resolve_decoding(const ReadFlags& flags, const ClusterChoice& cluster,
                          scan::ReadRequest& request) {
  const schema::Style style = SLUICE_TRY(resolve_style(flags));
  const serde::Catalog catalog = SLUICE_TRY(flags.serdes.resolve(cluster));
  request.decoding = [catalog, style](const std::string& topic) {
    return scan::choose_decoding(catalog, topic, {.style = style});
  };
  return {};
}

/// All but the serdes and the filter.
Result<scan::ReadRequest> resolve_common(const ReadFlags& flags,
                                         std::optional<client::Isolation> usual_isolation) {
  scan::ReadRequest request{.key = flags.key, .key_partition = flags.key_partition};
  SLUICE_TRY(resolve_range(flags, request));
  SLUICE_TRY(resolve_limits(flags, request));
  const auto isolation = SLUICE_TRY(parse_flag("--isolation", flags.isolation, parse_isolation));
  request.isolation = isolation.value_or(usual_isolation.value_or(request.isolation));
  return request;
}

Result<> refuse_local_flags(const ReadFlags& flags) {
  constexpr std::string_view no_files =
      "the server reads no file of yours; its configuration gives a topic a schema";
  constexpr std::string_view no_subjects =
      "the server's configuration gives a topic a subject; the serde registry needs none";
  const std::tuple<bool, std::string_view, std::string_view> local[] = {
      {flags.group.has_value(), "--group",
       "the server joins no group for a reader; --from-group starts where one has committed"},
      {flags.file.has_value(), "--file", "an export is read here, with no server"},
      {flags.fetcher.has_value(), "--fetcher", "the server chooses how to fetch"},
      {flags.serdes.key.schema.has_value(), "--key-schema", no_files},
      {flags.serdes.value.schema.has_value(), "--value-schema", no_files},
      {flags.serdes.key.subject.has_value(), "--key-subject", no_subjects},
      {flags.serdes.value.subject.has_value(), "--value-subject", no_subjects},
      {!flags.serdes.proto_paths.empty(), "--proto-path", no_files},
  };
  for (const auto& [given, name, why] : local) {
    if (given) return fail(Fault::Invalid, "{} does not go with --server: {}", name, why);
  }
  return {};
}

/// Whether a serde that needs a schema has one is for the server to say.
Result<> check_serde_names(SerdeFlags serdes) {
  constexpr std::array<std::string_view, 3> with_schema{"registry", "avro", "protobuf"};
  for (Text* const name : {&serdes.key.serde, &serdes.value.serde}) {
    if (*name && std::ranges::contains(with_schema, **name)) name->reset();
  }
  SLUICE_TRY(serdes.resolve({}));
  return {};
}

}  // namespace

bool is_none(const Text& ceiling) { return ceiling && ascii_lower(trim(*ceiling)) == "none"; }

Result<RemoteSearch> resolve_remote_search(const ReadFlags& flags) {
  SLUICE_TRY(refuse_local_flags(flags));
  RemoteSearch search{.request = SLUICE_TRY(resolve_common(flags, std::nullopt))};
  SLUICE_TRY(resolve_style(flags));
  SLUICE_TRY(check_serde_names(flags.serdes));
  search.filter = SLUICE_TRY(resolve_filter(flags));
  filter::FilterSpec checked = search.filter;
  // Compiling a script takes a sandbox, which this machine may lack.
  if (flags.script) checked.box.reset();
  search.request.filter = SLUICE_TRY(filter::CompiledFilter::compile(checked));
  return search;
}

Result<scan::ReadRequest> resolve_request(const ReadFlags& flags, const ClusterChoice& cluster) {
  scan::ReadRequest request = SLUICE_TRY(resolve_common(flags, cluster.settings.isolation));
  SLUICE_TRY(resolve_decoding(flags, cluster, request));
  request.filter = SLUICE_TRY(filter::CompiledFilter::compile(SLUICE_TRY(resolve_filter(flags))));
  // An export is raw bytes, so only a search needs serdes, or the registry that picks them.
  if (flags.output == "export" && request.filter.empty() && !flags.key)
    request.decoding = [](const std::string&) { return scan::Decoding{.value_chosen = true}; };
  return request;
}

}  // namespace sluice::cli
