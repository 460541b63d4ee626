#include <unistd.h>

#include <csignal>

#include "app/cli/produce_flags.h"
#include "app/cli/produce_upload.h"
#include "app/cli/signals.h"
#include "app/cli/terminal.h"
#include "base/core/units.h"
#include "formats/registry/open.h"
#include "kafka/connect/producer.h"
#include "server/api/recent_formats.h"

namespace sluice::cli {
namespace {

std::string records(std::uint64_t count) {
  return formatted("{} record{}", format_count(count), count == 1 ? "" : "s");
}

bool was_signalled() { return caught_signal() != 0; }

/// The line that a write ends with: its error, if any, and what was sent.
std::string describe(const produce::WriteOutcome& outcome, const ProduceFlags& flags,
                     bool unknown) {
  std::string line = outcome.error ? outcome.error->message + "; " : "";
  if (flags.given.dry_run) {
    if (!outcome.error)
      line += formatted("{} would be sent to {}; ", records(outcome.taken), *flags.topic);
    return line + "0 records sent, as this is a dry run";
  }
  if (unknown)
    return line + "records may have been sent, and the server's audit trail has their count";
  const client::Deliveries& deliveries = outcome.deliveries;
  line += records(deliveries.acknowledged) + " sent";
  if (!outcome.error) return line + " to " + *flags.topic;
  if (deliveries.in_doubt > 0)
    line += formatted(", and {} more may have arrived", format_count(deliveries.in_doubt));
  if (deliveries.acknowledged > 0 && deliveries.first_missing) {
    line += formatted("; the first without an acknowledgement is {} {}",
                      flags.given.typed() ? "record" : "line", *deliveries.first_missing);
  }
  return line;
}

/// Sets `unknown` when a server was lost before it said what it had sent.
Result<produce::WriteOutcome> send(const ProduceFlags& flags, bool& unknown) {
  const produce::WriteOptions options = SLUICE_TRY(flags.options());
  auto request = options.request(produce::Wording::Flags);
  if (!request) return fail(request.error().error);
  const std::optional<Remote> remote = SLUICE_TRY(flags.remote.open(flags.connection));
  std::optional<ClusterChoice> cluster;
  if (!remote) {
    cluster = SLUICE_TRY(flags.connection.resolve());
    const serde::Catalog catalog = SLUICE_TRY(flags.serdes.resolve(*cluster));
    request->keys = options.encoder_settings(catalog, serde::Side::Key);
    request->values = options.encoder_settings(catalog, serde::Side::Value);
    request->format_sources.registry = SLUICE_TRY(registry::open(cluster->settings.registry));
    request->format_sources.recent = [&] {
      return server::sample_recent(cluster->settings, options.sending.topic, was_signalled);
    };
  } else if (options.key_serde.schema || options.value_serde.schema ||
             !flags.serdes.proto_paths.empty()) {
    return fail(Fault::Invalid,
                "--key-schema, --value-schema and --proto-path cannot be used with --server: "
                "schema files are named in the server's configuration");
  }

  const std::string path = flags.file.value_or("-");
  std::unique_ptr<produce::Feed> feed;
  if (auto* const streamed = std::get_if<produce::StreamedRecords>(&request->records)) {
    feed = SLUICE_TRY(
        produce::open_feed(path, remote ? produce::Passes::Once : produce::Passes::Twice));
    streamed->feed = feed.get();
  }
  std::unique_ptr<client::Producer> producer;
  if (cluster) producer = SLUICE_TRY(client::open_producer(cluster->settings, options.sending));
  if (feed && path == "-" && ::isatty(STDIN_FILENO) == 1)
    say("type one record on each line, and Ctrl-D to end");

  produce::WriteObserver observer{.warn = say, .cancelled = was_signalled};
  if (flags.given.dry_run)
    observer.preview = [](std::string_view lines) { return write_all(StandardStream::Out, lines); };
  catch_signals();
  catch_hangup();
  if (producer) return produce::write(*request, *producer, observer);
  Uploaded uploaded = upload(*remote, options, feed.get(), observer);
  unknown = uploaded.unknown;
  return std::move(uploaded.outcome);
}

int run(const ProduceFlags& flags) {
  bool unknown = false;
  const auto sent = send(flags, unknown);
  const produce::WriteOutcome outcome = sent ? *sent : produce::WriteOutcome{.error = sent.error()};
  const bool cancelled = outcome.error && outcome.error->fault == Fault::Cancelled;
  // Only a dry run prints, so only its reader can have left.
  if (cancelled && caught_signal() == 0) {
    if (flags.given.typed() || flags.file.value_or("-") != "-") return status_done;
    say("the output was closed, so the rest of standard input was not checked");
    return 128 + SIGPIPE;
  }
  say(describe(outcome, flags, unknown));
  if (cancelled) return 128 + caught_signal();
  return outcome.error ? status_failed : status_done;
}

}  // namespace

CommandAction declare_produce(Command& command) {
  const auto flags = std::make_shared<ProduceFlags>();
  flags->declare(command);
  return [flags] { return run(*flags); };
}

}  // namespace sluice::cli
