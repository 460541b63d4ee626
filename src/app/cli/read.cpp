#include "engine/scan/read.h"

#include "app/cli/command.h"
#include "app/cli/read_flags.h"
#include "app/cli/read_remote.h"
#include "app/cli/read_slips.h"
#include "app/cli/report.h"
#include "app/cli/signals.h"
#include "app/cli/stream_sink.h"
#include "app/cli/terminal.h"
#include "app/cli/xdg.h"
#include "engine/produce/export_source.h"
#include "engine/query/option_types.h"
#include "engine/scan/decoding.h"
#include "kafka/connect/open.h"

namespace sluice::cli {
namespace {

using client::FetcherChoice;

output::OutputChoice choice_of(const ReadFlags& flags) {
  const output::Terminal screen{.terminal = is_terminal(StandardStream::Out),
                                .colour = wants_colour(StandardStream::Out),
                                .width = table_width()};
  return {flags.output.value_or(screen.terminal ? "table" : "json"), flags.format, screen,
          flags.select};
}

Result<output::OutputFormat> choose_form(const ReadFlags& flags, const scan::ReadRequest& request) {
  auto form = SLUICE_TRY(output::choose_form(choice_of(flags), request));
  return flags.count ? output::OutputFormat() : form;
}

/// Loads the export that --file names. A search that names no topics is given the file's.
Result<std::unique_ptr<client::Source>> open_file(const ReadFlags& flags, query::Search& search) {
  const std::pair<std::string_view, bool> for_brokers[] = {
      {"--follow", search.follow},
      {"--group", flags.group.has_value()},
      {"--from-group", search.from_group.has_value()},
      {"--key-partition", search.key_partition},
      {"--isolation", search.isolation.has_value()},
      {"--max-rate", search.max_rate.has_value()},
      {"--broker-timeout", search.broker_timeout.has_value()},
      {"--fetcher", flags.fetcher.has_value()},
  };
  for (const auto& [name, given] : for_brokers) {
    if (given)
      return fail(Fault::Invalid, "{} is for a broker, and --file reads without one", name);
  }
  produce::Warner warner(say);
  const auto feed = SLUICE_TRY(produce::open_feed(*flags.file, produce::Passes::Once));
  auto source = SLUICE_TRY(produce::open_export(*feed, warner));
  if (search.topics.empty() && !search.cursor) {
    for (const auto& topic : SLUICE_TRY(source->topics({}, client::usual_wait)))
      search.topics.push_back(topic.name);
    // A read needs a topic, and an empty export has any that is asked for.
    if (search.topics.empty()) search.topics.emplace_back("export");
  }
  return source;
}

Result<std::unique_ptr<client::Source>> open_cluster(const ReadFlags& flags,
                                                     const client::ConnectionSettings& settings) {
  const auto choice = query::ChoiceType<FetcherChoice>{{"auto", "direct", "librdkafka"}}.parse(
      flags.fetcher.value_or("auto"));
  if (!choice) return fail(choice.error().within("--fetcher"));
  if (flags.group && choice == FetcherChoice::Direct)
    return fail(Fault::Invalid, "--fetcher direct cannot join a group: only librdkafka can");
  return client::open_source(settings, flags.group ? FetcherChoice::Librdkafka : *choice);
}

/// One run of the command.
class ReadCommand {
 public:
  explicit ReadCommand(const ReadFlags& flags) : flags_(flags) {}

  int run() {
    const auto outcome = read().transform_error(
        [this](Error error) { return explain_lost_quotes(std::move(error), request_.search); });
    const auto summary =
        outcome ? *outcome
                : scan::Summary{
                      .stop = scan::Stop::Error, .error = outcome.error(), .fetcher = fetcher_};
    const Report report(request_, summary, remote_, blank_targets());
    const bool pipe_closed = summary.stop == scan::Stop::Cancelled && caught_signal() == 0;
    if (flags_.stats) {
      std::ignore = write_all(StandardStream::Err, report.json() + '\n');
    } else if (!pipe_closed) {
      say(outcome ? report.text() : outcome.error().message);
    }
    return report.status(caught_signal());
  }

 private:
  Result<scan::Summary> read() {
    SLUICE_TRY(flags_.remote.check(flags_.connection));
    request_.search = SLUICE_TRY(flags_.resolve());
    SLUICE_TRY(refuse_slips(flags_, request_.search));
    return flags_.remote.server ? read_remotely() : read_here();
  }

  Result<scan::Summary> read_remotely() {
    SLUICE_TRY(prepare_remote(flags_, request_));
    // The server renders the form, which is only checked here.
    SLUICE_TRY(choose_form(flags_, request_));
    StreamSink sink({});
    auto ending = SLUICE_TRY(read_through_server(flags_, request_.search, choice_of(flags_), sink));
    remote_ = ending.facts;
    blank_columns_ = std::move(ending.blank_columns);
    return finish(std::move(ending.summary), sink);
  }

  Result<scan::Summary> read_here() {
    query::Search& search = request_.search;
    const auto cluster = SLUICE_TRY(flags_.connection.resolve());
    const serde::Catalog catalog = SLUICE_TRY(flags_.serdes.resolve(cluster));
    if (flags_.group == "") return fail(Fault::Invalid, "--group: name the group");
    request_.group = flags_.group;
    request_.filter = SLUICE_TRY(filter::CompiledFilter::compile(search.filter));
    // An export is raw bytes, so only a search needs serdes, or the registry that picks them.
    const bool is_raw = flags_.output == "export" && !request_.looks_inside() && !search.key;
    request_.decoding = [catalog, is_raw, &search](const std::string& topic) {
      return is_raw ? scan::Decoding{.value_chosen = true}
                    : scan::choose_decoding(catalog, topic, search);
    };

    auto source = flags_.file ? SLUICE_TRY(open_file(flags_, search)) : nullptr;
    const output::OutputFormat form = SLUICE_TRY(choose_form(flags_, request_));
    StreamSink sink(form);
    if (!source) source = SLUICE_TRY(open_cluster(flags_, cluster.settings));
    if (const auto folder = index_folder(); folder && !flags_.file)
      request_.index = index::Home::of(*folder, cluster.settings);
    if (!search.isolation) search.isolation = cluster.settings.isolation;
    fetcher_ = source->name();
    auto summary = SLUICE_TRY(scan::read(request_, *source, sink));
    if (summary.error && summary.error->fault == Fault::Unsupported && flags_.fetcher == "direct")
      summary.error->message += ", so leave out --fetcher direct";
    if (form.blank_columns) blank_columns_ = form.blank_columns();
    return finish(std::move(summary), sink);
  }

  Result<scan::Summary> finish(scan::Summary summary, StreamSink& sink) const {
    auto written = sink.finish();
    // A count that an error cut short could be taken for the answer.
    if (flags_.count && !summary.error)
      written = write_all(StandardStream::Out, formatted("{}\n", summary.tally.matched));
    if (!written && written.error().fault != Fault::Cancelled) return fail(written.error());
    return summary;
  }

  [[nodiscard]] std::vector<std::string> blank_targets() const {
    std::vector<std::string> targets;
    targets.reserve(blank_columns_.size());
    for (const std::int64_t at : blank_columns_)
      targets.push_back(flags_.select.at(static_cast<std::size_t>(at)));
    return targets;
  }

  const ReadFlags& flags_;
  scan::ReadRequest request_;
  /// For the report of a read that is refused after its source was opened.
  std::string fetcher_;
  std::optional<RemoteFacts> remote_;
  /// The indexes of the targets of --select that no record had.
  std::vector<std::int64_t> blank_columns_;
};

}  // namespace

CommandAction declare_read(Command& command) {
  const auto flags = std::make_shared<ReadFlags>();
  flags->declare_read(command);
  return [flags] { return ReadCommand(*flags).run(); };
}

CommandAction declare_fields(Command& command) {
  const auto flags = std::make_shared<ReadFlags>();
  flags->declare_fields(command);
  return [flags] { return ReadCommand(*flags).run(); };
}

}  // namespace sluice::cli
