#include <memory>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/listing.h"
#include "app/cli/remote.h"
#include "base/core/strings.h"
#include "kafka/connect/topic_list.h"
#include "net/core/http.h"

namespace sluice::cli {
namespace {

struct TopicsFlags {
  std::vector<std::string> patterns;
  ListingFlag output;
  ConnectionFlags connection;
  RemoteFlags remote;
};

Result<> ask_cluster(const TopicsFlags& flags, Listing& listing) {
  const ClusterChoice cluster = SLUICE_TRY(flags.connection.resolve());
  const auto topics = SLUICE_TRY(client::list_topics(cluster.settings, flags.patterns));
  for (const auto& [topic, replication, records] : topics) {
    listing.add({topic.name, topic.partitions, static_cast<std::int64_t>(replication), records});
  }
  return {};
}

Result<> ask_server(const Remote& remote, const std::vector<std::string>& patterns,
                    Listing& listing) {
  for (const std::string& pattern : patterns) {
    if (pattern.empty() || pattern.contains(','))
      return fail(Fault::Invalid, "no topic's name is empty or has a comma");
  }
  const std::string query =
      patterns.empty() ? "" : "?names=" + net::url_encode(join(patterns, ","));
  return remote.get("/topics" + query, [&](json::Members& answer) -> Result<> {
    if (!answer.node("topics")) answer.refuse("topics", "it is required");
    for (json::Members& topic : answer.objects("topics")) {
      listing.add({topic.required_text("name"), topic.integer("partitions"),
                   topic.integer("replication"), topic.integer("records")});
    }
    return {};
  });
}

Result<int> list_topics(const TopicsFlags& flags) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  const auto remote = SLUICE_TRY(flags.remote.open(flags.connection));
  // Offsets are all that a broker tells, and compaction and transactions leave gaps in them.
  const std::string_view records = format == ListingFormat::Table ? "records (at most)" : "records";
  Listing listing({"name", "partitions", "replication", records});
  SLUICE_TRY(remote ? ask_server(*remote, flags.patterns, listing) : ask_cluster(flags, listing));
  return listing.print(format);
}

}  // namespace

CommandAction declare_topics(Command& command) {
  auto flags = std::make_shared<TopicsFlags>();
  command.argument("TOPIC", flags->patterns, "Only these names or globs");
  flags->output.declare(command);
  flags->connection.declare(command);
  flags->remote.declare(command);
  command.examples({"sluice topics", "sluice topics 'orders.*' --output json"});
  return [flags] { return list_topics(*flags); };
}

}  // namespace sluice::cli
