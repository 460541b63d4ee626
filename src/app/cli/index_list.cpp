#include <algorithm>
#include <map>
#include <set>

#include "app/cli/index_flags.h"
#include "app/cli/terminal.h"
#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/core/units.h"
#include "engine/index/field.h"
#include "engine/indexer/build.h"
#include "engine/indexer/partition_files.h"
#include "kafka/connect/open.h"

namespace sluice::cli {
namespace {

using Logs = std::vector<scan::OffsetSpan>;

std::uint64_t size_of(std::span<const index::FileEntry> files) {
  std::uint64_t size = 0;
  for (const index::FileEntry& file : files) size += file.size;
  return size;
}

/// With no `logs`, every offset of the files counts.
std::uint64_t covered_in(std::span<const index::FileEntry> files, const std::optional<Logs>& logs) {
  std::map<std::size_t, std::vector<index::FileEntry>> by_partition;
  for (const index::FileEntry& file : files)
    by_partition[static_cast<std::size_t>(file.partition)].push_back(file);
  std::uint64_t covered = 0;
  for (const auto& [id, own] : by_partition) {
    if (logs && id >= logs->size()) continue;
    covered +=
        indexer::covered_offsets(own, logs ? (*logs)[id] : scan::OffsetSpan{0, client::no_end});
  }
  return covered;
}

/// Asks the cluster that the flags name what its topics hold now, until it first fails to answer.
class LogFinder {
 public:
  LogFinder(client::ConnectionSettings settings, const std::filesystem::path& home)
      : settings_(std::move(settings)), home_(index::Home::of(home, settings_)) {}

  /// Nothing for an index of another cluster. A topic that has gone has no partitions.
  std::optional<Logs> logs_of(const index::Binding& binding) {
    if (binding.connection != home_.connection || failed_) return std::nullopt;
    auto logs = ask(binding);
    if (logs || logs.error().fault == Fault::NotFound) return std::move(logs).value_or(Logs());
    failed_ = true;
    say("the coverage is not known: " + logs.error().message);
    return std::nullopt;
  }

 private:
  Result<Logs> ask(const index::Binding& binding) {
    if (!source_) source_ = SLUICE_TRY(client::open_source(settings_));
    const auto topics = SLUICE_TRY(source_->topics({&binding.topic, 1}, client::usual_wait));
    if (base64_encode(topics.front().id, Base64::Url) != binding.topic_id) return Logs();
    return indexer::log_ranges(topics.front(), *source_);
  }

  const client::ConnectionSettings settings_;
  const index::Home home_;
  std::unique_ptr<client::Source> source_;
  bool failed_ = false;
};

std::optional<std::int64_t> percent_covered(std::uint64_t covered, const Logs& logs) {
  scan::Offset offsets = 0;
  for (const scan::OffsetSpan log : logs) offsets += std::max<scan::Offset>(log.to - log.from, 0);
  if (offsets == 0) return logs.empty() ? 0 : 100;
  return 100 * static_cast<std::int64_t>(covered) / offsets;
}

/// Leaves out those that are cut short, or whose list of spans is damaged.
Result<std::vector<index::FileEntry>> sound_files(const index::Folder& folder) {
  std::vector<index::FileEntry> files = SLUICE_TRY(folder.files());
  std::erase_if(files, [&](const index::FileEntry& file) { return !folder.open(file); });
  return files;
}

}  // namespace

Result<int> list_indexes(const IndexFlags& flags, const std::filesystem::path& home) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  const bool is_table = format == ListingFormat::Table;
  LogFinder finder(SLUICE_TRY(flags.connection.resolve()).settings, home);
  Listing listing({"topic", "brokers", "serde", "fields", "masked", "offsets",
                   is_table ? "coverage, %" : "coverage", is_table ? "size" : "bytes"});
  const auto [folders, trouble] = index::Folder::find(home, std::nullopt);
  if (trouble) say("an index is left out: " + trouble->message);
  for (const index::Folder& folder : folders) {
    const index::Binding& its = folder.binding();
    const auto files = SLUICE_TRY(sound_files(folder));
    const std::optional<Logs> logs = finder.logs_of(its);
    const std::uint64_t covered = covered_in(files, logs);
    const std::uint64_t size = size_of(files);
    listing.add({its.topic, its.brokers, its.serde,
                 its.fields.empty() ? "all" : join(its.fields, " "), its.masked ? "yes" : "no",
                 static_cast<std::int64_t>(covered),
                 logs ? percent_covered(covered, *logs) : std::nullopt,
                 is_table ? Listing::Cell(format_size(size)) : static_cast<std::int64_t>(size)});
  }
  if (!folders.empty() || !is_table) return listing.print(format);
  say(flags.data_dir ? "that server has no index yet; its file names the topics under index"
                     : "there is no index yet; sluice index TOPIC builds one, and --data-dir DIR "
                       "lists a server's");
  return status_done;
}

Result<int> drop_indexes(const IndexFlags& flags, const std::filesystem::path& home) {
  std::optional<std::string> connection;
  if (flags.connection.says_how_to_connect() || flags.connection.config)
    connection = index::Home::of(home, SLUICE_TRY(flags.connection.resolve()).settings).connection;
  std::set<std::string> fields;
  for (const std::string& field : flags.fields)
    fields.insert(*SLUICE_TRY(parse_flag("--field", field, index::parse_field)));

  std::set<std::string> elsewhere;
  bool dropped = false;
  const auto [folders, trouble] = index::Folder::find(home, std::nullopt);
  for (const index::Folder& folder : folders) {
    const index::Binding& its = folder.binding();
    const auto fits = [&](const std::string& pattern) { return glob_matches(pattern, its.topic); };
    if (std::ranges::none_of(flags.topics, fits)) continue;
    if (!fields.empty() && !std::ranges::equal(fields, its.fields)) continue;
    if (connection && its.connection != connection) {
      elsewhere.insert(its.brokers);
      continue;
    }
    const std::uint64_t size = size_of(SLUICE_TRY(folder.files()));
    SLUICE_TRY(folder.remove());
    say(formatted("dropped {} index of {} on {} ({}, {})", flags.data_dir ? "the server's" : "your",
                  its.topic, its.brokers,
                  its.fields.empty() ? "every field" : join(its.fields, " "), format_size(size)));
    dropped = true;
  }
  if (trouble && !dropped) return fail(*trouble);
  if (trouble) say("an index is left out: " + trouble->message);
  if (!dropped) {
    say(elsewhere.empty() ? "there is no such index; sluice index lists them"
                          : formatted("there is no such index for this connection, but one for {}",
                                      join({elsewhere.begin(), elsewhere.end()}, " and ")));
  }
  return status_done;
}

}  // namespace sluice::cli
