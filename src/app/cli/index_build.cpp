#include <set>
#include <thread>

#include "app/cli/index_flags.h"
#include "app/cli/progress_line.h"
#include "app/cli/signals.h"
#include "app/cli/terminal.h"
#include "base/core/strings.h"
#include "base/core/time_limit.h"
#include "base/core/units.h"
#include "engine/index/field.h"
#include "engine/indexer/build.h"
#include "engine/query/options.h"
#include "engine/scan/decoding.h"
#include "kafka/client/topic_names.h"
#include "kafka/connect/open.h"

namespace sluice::cli {
namespace {

using namespace std::chrono_literals;

std::string summary_of(const std::string& topic, const indexer::BuildReport& report,
                       double seconds) {
  const std::string done =
      report.records == 0
          ? formatted("{} has nothing new to index", topic)
          : formatted("indexed {} record{} of {} ({:.2f} s)", format_count(report.records),
                      report.records == 1 ? "" : "s", topic, seconds);
  std::vector<std::string> parts{
      done, formatted("the index covers {} of {} offsets in {}", format_count(report.covered),
                      format_count(report.offsets), format_size(report.size))};
  if (!report.repaired.empty()) parts.push_back("built a part again: " + report.repaired);
  for (const scan::Unsearched& each : report.unsearched) {
    const bool is_framed = each.format == scan::PayloadFormat::Framed;
    parts.push_back(each.warning() + (is_framed ? " (decoding takes --registry URL)" : ""));
  }
  if (report.unread > 0)
    parts.push_back(
        formatted("{} records or batches could not be read", format_count(report.unread)));
  if (!report.unsearched.empty() || report.unread > 0)
    parts.emplace_back("a search scans the spans that have those");
  if (!report.absent.empty()) {
    parts.push_back(
        formatted("no record has {} (sluice fields lists the paths)", join(report.absent, " or ")));
  }
  return join(parts, "; ");
}

/// Builds each topic's index, and with --follow goes on doing so.
class IndexCommand {
 public:
  IndexCommand(const IndexFlags& flags, serde::Catalog catalog, indexer::BuildRequest request,
               client::Source& source)
      : flags_(flags), catalog_(std::move(catalog)), request_(std::move(request)), source_(source) {
    request_.tick = [this](const indexer::BuildProgress& progress) { return show(progress); };
  }

  Result<int> run() {
    catch_signals();
    Result<> outcome = build_all();
    if (flags_.follow && outcome) say("adding new records as they come; Ctrl-C stops");
    for (bool failing = false; flags_.follow && outcome && rest();) {
      request_.check = false;
      outcome = build_all();
      // A cluster that has answered before is waited for.
      const bool was_failing =
          std::exchange(failing, !outcome && outcome.error().fault == Fault::Unavailable);
      if (failing && !was_failing) say(outcome.error().message + "; trying again");
      if (failing) outcome = {};
    }
    if (!outcome && outcome.error().fault != Fault::Cancelled) return fail(outcome.error());
    if (!outcome) say("stopped; the next build goes on from here");
    return outcome || flags_.follow ? status_done : 128 + caught_signal();
  }

 private:
  Result<> build_all() {
    for (const client::Topic& topic :
         SLUICE_TRY(client::find_topics(flags_.topics, source_, client::usual_wait))) {
      const double began = seconds();
      request_.topic = topic;
      request_.decoding = SLUICE_TRY(scan::choose_decoding(catalog_, topic.name, {}));
      const auto report = indexer::build(request_, source_);
      line_.clear();
      if (!report) return fail(report.error().within("indexing " + topic.name));
      if (announced_.insert(topic.name).second || !report->repaired.empty())
        say(summary_of(topic.name, *report, seconds() - began));
    }
    return {};
  }

  bool show(const indexer::BuildProgress& progress) {
    const std::string& topic = request_.topic.name;
    if (progress.waiting && !std::exchange(has_waited_, true)) {
      line_.clear();
      say(formatted("waiting for another build of the index of {}", topic));
    }
    if (!progress.waiting && !announced_.contains(topic) && line_.is_due(seconds())) {
      line_.draw(formatted("{}  {} records  {}", ProgressLine::bar(progress.share),
                           format_count(progress.records), topic),
                 seconds());
    }
    return caught_signal() == 0;
  }

  /// Waits between two rounds. False if the user has asked to stop.
  static bool rest() {
    const auto until = Clock::now() + time_limit(2s);
    while (caught_signal() == 0 && Clock::now() < until) std::this_thread::sleep_for(50ms);
    return caught_signal() == 0;
  }

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - began_).count();
  }

  const IndexFlags& flags_;
  const serde::Catalog catalog_;
  indexer::BuildRequest request_;
  client::Source& source_;
  const Clock::time_point began_ = Clock::now();
  ProgressLine line_;
  std::set<std::string> announced_;
  bool has_waited_ = false;
};

}  // namespace

Result<int> build_indexes(const IndexFlags& flags, const std::filesystem::path& home) {
  const ClusterChoice cluster = SLUICE_TRY(flags.connection.resolve());
  indexer::BuildRequest request{.home = index::Home::of(home, cluster.settings)};
  for (const std::string& field : flags.fields)
    request.fields.push_back(*SLUICE_TRY(parse_flag("--field", field, index::parse_field)));
  request.max_rate = SLUICE_TRY(parse_flag("--max-rate", flags.max_rate, query::parse_rate));
  serde::Catalog catalog = SLUICE_TRY(flags.serdes.resolve(cluster));
  const auto source =
      SLUICE_TRY(client::open_source(cluster.settings, client::FetcherChoice::Direct)
                     .transform_error([](const Error& error) {
                       return error.within("an index needs the direct fetcher");
                     }));
  return IndexCommand(flags, std::move(catalog), std::move(request), *source).run();
}

}  // namespace sluice::cli
