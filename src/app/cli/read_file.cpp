#include "app/cli/read_flags.h"
#include "app/cli/terminal.h"
#include "engine/produce/export_source.h"

namespace sluice::cli {

Result<std::unique_ptr<client::Source>> open_file_source(const ReadFlags& flags,
                                                         scan::ReadRequest& request) {
  const std::pair<std::string_view, bool> of_brokers[] = {
      {"--follow", flags.follow},
      {"--group", flags.group.has_value()},
      {"--from-group", flags.from_group.has_value()},
      {"--key-partition", flags.key_partition},
      {"--isolation", flags.isolation.has_value()},
      {"--max-rate", flags.max_rate.has_value()},
      {"--broker-timeout", flags.broker_timeout.has_value()},
      {"--fetcher", flags.fetcher.has_value()},
  };
  for (const auto& [name, given] : of_brokers) {
    if (given)
      return fail(Fault::Invalid, "{} is for a broker, and --file reads without one", name);
  }

  produce::Warner warner(say);
  const auto feed = SLUICE_TRY(produce::open_feed(*flags.file, produce::Passes::Once));
  auto source = SLUICE_TRY(produce::open_export(*feed, warner));
  if (request.topics.empty() && !request.cursor) {
    for (const auto& topic : SLUICE_TRY(source->topics({}, client::usual_wait)))
      request.topics.push_back(topic.name);
    // A read needs a topic, and an empty export has any that is asked for.
    if (request.topics.empty()) request.topics.emplace_back("export");
  }
  return source;
}

}  // namespace sluice::cli
