#include <memory>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/listing.h"
#include "app/cli/serde_flags.h"
#include "base/core/strings.h"

namespace sluice::cli {
namespace {

struct SerdesFlags {
  std::optional<std::string> topic;
  ListingFlag output;
  SerdeFlags serdes;
  ConnectionFlags connection;
};

Result<int> list_serdes(const SerdesFlags& flags) {
  if (!flags.topic) return fail(Fault::Invalid, "name a topic");
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  const auto catalog = SLUICE_TRY(flags.serdes.resolve(SLUICE_TRY(flags.connection.resolve())));
  const auto keys = SLUICE_TRY(catalog.offered(*flags.topic, serde::Side::Key));
  const auto values = SLUICE_TRY(catalog.offered(*flags.topic, serde::Side::Value));

  if (format == ListingFormat::Table) {
    Listing listing({"side", "preselected", "others"});
    for (const auto& [side, names] : {std::pair("key", keys), std::pair("value", values)}) {
      listing.add({side, names.front(), join({names.begin() + 1, names.end()}, " ")});
    }
    return listing.print(format);
  }
  return print_listing(formatted(R"({{"key":["{}"],"value":["{}"]}})", join(keys, R"(",")"),
                                 join(values, R"(",")")) +
                       '\n');
}

}  // namespace

CommandAction declare_serdes(Command& command) {
  auto flags = std::make_shared<SerdesFlags>();
  command.argument("TOPIC", flags->topic, "The topic, which need not exist yet");
  flags->output.declare(command);
  flags->serdes.declare(command);
  flags->connection.declare(command);
  command.examples({"sluice serdes orders --registry http://localhost:8081"});
  return [flags] { return list_serdes(*flags); };
}

}  // namespace sluice::cli
