#include "engine/scan/read.h"

#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/read_flags.h"
#include "app/cli/read_remote.h"
#include "app/cli/report.h"
#include "app/cli/signals.h"
#include "app/cli/stream_sink.h"
#include "app/cli/terminal.h"
#include "base/core/strings.h"
#include "kafka/direct/source.h"
#include "kafka/rdkafka/source.h"

namespace sluice::cli {
namespace {

constexpr std::string_view direct = "direct";
constexpr std::string_view librdkafka = "librdkafka";

output::OutputChoice choice_of(const ReadFlags& flags) {
  const output::Terminal screen{.terminal = is_terminal(StandardStream::Out),
                                .colour = wants_colour(StandardStream::Out)};
  return {flags.output.value_or(screen.terminal ? "table" : "json"), flags.format, screen};
}

Result<output::OutputFormat> choose_form(const ReadFlags& flags, const scan::ReadRequest& request) {
  if (flags.format && flags.output) return fail(Fault::Invalid, "give only one of --output and -f");
  auto form = SLUICE_TRY(output::choose_form(choice_of(flags), request, flags.anywhere));
  return flags.count ? output::OutputFormat() : form;
}

/// With a filter, a surplus topic argument is usually a piece of it that lost its quotes. So a
/// refusal gives that argument's number and not its text.
Error without_stray_words(Error error, const scan::ReadRequest& request, bool scripted) {
  if (request.topics.size() < 2 || (request.filter.empty() && !request.key && !scripted))
    return error;
  std::vector<std::string> words;
  for (std::string_view word : split(error.message, ' ')) {
    const bool colon = word.ends_with(':');
    const auto topic =
        std::ranges::find(request.topics, word.substr(0, word.size() - (colon ? 1 : 0)));
    const bool named = !words.empty() && (words.back() == "topic" || words.back() == "matches");
    words.emplace_back(word);
    if (!named || topic == request.topics.end()) continue;
    words.back() = formatted("argument {}{}", topic - request.topics.begin() + 1, colon ? ":" : "");
  }
  if (auto message = join(words, " "); message != error.message) {
    error.message = message + "; put quotes around a filter that has spaces";
  }
  return error;
}

/// One run of the command.
class ReadCommand {
 public:
  explicit ReadCommand(const ReadFlags& flags) : flags_(flags) {}

  int run() {
    const auto outcome =
        (flags_.remote.server ? read_remotely() : read()).transform_error([this](Error error) {
          return without_stray_words(std::move(error), request_, flags_.script.has_value());
        });
    const auto summary =
        outcome ? *outcome : scan::Summary{.stop = scan::Stop::Error, .error = outcome.error()};
    const Report report(request_, summary, remote_);
    const bool pipe_closed = summary.stop == scan::Stop::Cancelled && caught_signal() == 0;
    if (flags_.stats) {
      std::ignore = write_all(
          StandardStream::Err,
          report.json(summary.fell_back ? librdkafka : std::string_view(fetcher_)) + '\n');
    } else if (!pipe_closed) {
      say(outcome ? report.text() : outcome.error().message);
    }
    return report.status(caught_signal());
  }

 private:
  Result<scan::Summary> read_remotely() {
    SLUICE_TRY(flags_.remote.check(flags_.connection));
    const RemoteSearch search = SLUICE_TRY(resolve_remote_search(flags_));
    request_ = search.request;
    // The server renders the form, which is only checked here.
    SLUICE_TRY(choose_form(flags_, request_));
    StreamSink sink({});
    auto ending = SLUICE_TRY(read_through_server(flags_, search, choice_of(flags_), sink));
    fetcher_ = ending.fetcher;
    remote_ = ending.facts;
    return finish(std::move(ending.summary), sink);
  }

  Result<scan::Summary> read() {
    SLUICE_TRY(flags_.remote.check(flags_.connection));
    const auto cluster = SLUICE_TRY(flags_.connection.resolve());
    request_ = SLUICE_TRY(resolve_request(flags_, cluster));
    const auto file = flags_.file ? SLUICE_TRY(open_file_source(flags_, request_)) : nullptr;
    StreamSink sink(SLUICE_TRY(choose_form(flags_, request_)));
    if (file) fetcher_ = "file";
    auto summary =
        SLUICE_TRY(file ? scan::read(request_, *file, sink) : read_cluster(cluster, sink));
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

  Result<scan::Summary> read_cluster(const ClusterChoice& cluster, StreamSink& sink) {
    const std::string asked = flags_.fetcher.value_or("auto");
    if (asked != "auto" && asked != direct && asked != librdkafka) {
      return fail(Fault::Invalid, "--fetcher: expected auto, direct or librdkafka");
    }
    const bool needs_librdkafka = request_.group || cluster.settings.librdkafka_only;
    fetcher_ = asked == librdkafka || (asked == "auto" && needs_librdkafka) ? librdkafka : direct;
    if (request_.group && fetcher_ == direct) {
      return fail(Fault::Invalid, "--fetcher direct cannot join a group: only librdkafka can");
    }
    const scan::SourceOpener open_librdkafka = [&] {
      return client::open_rdkafka_source(cluster.settings);
    };
    const auto source = SLUICE_TRY(fetcher_ == direct ? client::open_direct_source(cluster.settings)
                                                      : open_librdkafka());
    const bool may_fall_back = asked == "auto" && fetcher_ == direct;

    auto summary =
        SLUICE_TRY(scan::read(request_, *source, sink, may_fall_back ? open_librdkafka : nullptr));
    if (summary.error && summary.error->fault == Fault::Unsupported && asked == direct) {
      summary.error->message += ", so leave out --fetcher direct";
    }
    return summary;
  }

  const ReadFlags& flags_;
  scan::ReadRequest request_;
  std::string fetcher_;
  std::optional<RemoteFacts> remote_;
};

}  // namespace

CommandAction declare_read(Command& command) {
  const auto flags = std::make_shared<ReadFlags>();
  flags->declare(command);
  return [flags] { return ReadCommand(*flags).run(); };
}

}  // namespace sluice::cli
