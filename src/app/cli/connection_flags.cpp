#include "app/cli/connection_flags.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "base/core/strings.h"

namespace sluice::cli {

void ConnectionFlags::declare_brokers(Command& command) {
  command.section("Connecting");
  command.option("-b,--brokers", brokers, "HOST:PORT,...",
                 "Brokers to start from (default: $SLUICE_BROKERS, else localhost:9092)");
  command.option("-F,--properties-file", properties_files, "FILE",
                 "A librdkafka, kcat or Java client properties file");
  command.option("-X,--property", properties, "NAME=VALUE", "One such property; repeatable");
}

void ConnectionFlags::declare(Command& command) {
  declare_brokers(command);
  command.option("--registry", registry, "URL,...", "The Schema Registry");
  command.option("--config", config, "FILE", "A YAML file with a clusters section");
  command.option("--cluster", cluster, "NAME", "The cluster in that file, when it has several");
}

Result<config::ClusterEntry> ConnectionFlags::gather() const {
  if (cluster && !config) return fail(Fault::Invalid, "--cluster needs --config FILE");
  config::ClusterEntry gathered;
  std::vector<client::Property>& all = gathered.properties;
  if (const char* const preset = std::getenv("SLUICE_BROKERS"); preset && !trim(preset).empty()) {
    all.push_back({"bootstrap.servers", preset, "$SLUICE_BROKERS"});
  }
  if (config) {
    auto chosen = SLUICE_TRY(config::read_cluster(*config, cluster));
    std::ranges::move(chosen.properties, std::back_inserter(all));
    gathered.serdes = std::move(chosen.serdes);
  }
  for (const std::string& path : properties_files) {
    auto read = SLUICE_TRY(client::read_properties_file(path));
    std::ranges::move(read, std::back_inserter(all));
  }
  for (const std::string& property : properties) {
    const std::size_t equals = property.find('=');
    if (equals == std::string::npos) return fail(Fault::Invalid, "-X takes NAME=VALUE");
    all.push_back(
        {std::string(trim(property.substr(0, equals))), property.substr(equals + 1), "-X"});
  }
  if (brokers) all.push_back({"bootstrap.servers", *brokers, "-b"});
  if (registry) all.push_back({"schema.registry.url", *registry, "--registry"});
  return gathered;
}

Result<ClusterChoice> ConnectionFlags::resolve() const {
  config::ClusterEntry gathered = SLUICE_TRY(gather());
  auto settings = SLUICE_TRY(client::resolve_settings(gathered.properties));
  return ClusterChoice{std::move(settings), std::move(gathered.serdes)};
}

}  // namespace sluice::cli
