#include "app/cli/serde_flags.h"

#include "formats/registry/open.h"

namespace sluice::cli {
namespace {

/// `choice`, with the flag that its errors should name.
serde::SerdeChoice with_origin(serde::SerdeChoice choice, std::string_view side) {
  const char* const what = choice.schema ? "schema" : choice.subject ? "subject" : "serde";
  choice.origin = formatted("--{}-{}", side, what);
  return choice;
}

}  // namespace

void SerdeFlags::declare(Command& command) {
  command.section("Serdes");
  command.option("--key-serde", key.serde, "SERDE",
                 "The format of keys (default: the first that `sluice serdes` lists)");
  command.option("--value-serde", value.serde, "SERDE", "The format of values, likewise");
  command.option("--key-schema", key.schema, "FILE",
                 "FILE.avsc or FILE.proto[:Message], for keys without a registry");
  command.option("--value-schema", value.schema, "FILE", "Likewise for values");
  command.option("--proto-path", proto_paths, "FOLDER",
                 "Where to look for a .proto file's imports; may be repeated");
}

void SerdeFlags::declare_subjects(Command& command) {
  command.option("--key-subject", key.subject, "SUBJECT",
                 "The registry subject of keys (default TOPIC-key); implies registry");
  command.option("--value-subject", value.subject, "SUBJECT",
                 "Likewise for values (default TOPIC-value)");
}

Result<serde::Catalog> SerdeFlags::resolve(const ClusterChoice& cluster) const {
  std::vector<serde::Rule> rules{
      {{"*"}, with_origin(key, "key"), with_origin(value, "value"), proto_paths}};
  rules.insert(rules.end(), cluster.serdes.begin(), cluster.serdes.end());
  return serde::Catalog::make(rules, SLUICE_TRY(registry::open(cluster.settings.registry)));
}

}  // namespace sluice::cli
