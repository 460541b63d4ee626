#include <memory>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/signals.h"
#include "app/config/check.h"
#include "app/config/proxy.h"
#include "proxy/runtime/proxy.h"

namespace sluice::cli {
namespace {

constexpr std::string_view usual_listen = "127.0.0.1:9192";

struct ProxyFlags {
  std::optional<std::string> config;
  std::optional<std::string> listen;
  std::optional<std::string> advertise;
  std::optional<std::string> node_ids;
  std::optional<std::string> metrics;
  ConnectionFlags connection;
};

Result<proxy::ListenerSettings> listener_from_flags(const ProxyFlags& flags) {
  proxy::ListenerSettings listener{.name = "default"};
  const std::string listen = flags.listen.value_or(std::string(usual_listen));
  listener.listen = SLUICE_TRY(parse_flag("--listen", listen, config::parse_host_and_port))
                        .value_or(net::Address());
  listener.advertise =
      SLUICE_TRY(parse_flag("--advertise", flags.advertise, config::parse_advertise))
          .value_or(net::Address());
  if (listener.routes_by_sni()) {
    return fail(
        Fault::Invalid,
        "--advertise: {} routes by TLS SNI, which needs a listener with tls in --config FILE",
        proxy::node_placeholder);
  }
  if (flags.node_ids) {
    listener.node_ids.clear();
    const auto added = config::add_node_ids(*flags.node_ids, listener.node_ids);
    if (!added) return fail(added.error().within("--node-ids"));
  }
  config::ClusterEntry cluster = SLUICE_TRY(flags.connection.gather());
  cluster.name = "default";
  listener.cluster = SLUICE_TRY(config::resolve_proxied(std::move(cluster)));
  return listener;
}

Result<proxy::ProxySettings> load(const ProxyFlags& flags) {
  const auto metrics =
      SLUICE_TRY(parse_flag("--metrics", flags.metrics, config::parse_host_and_port));
  if (!flags.config) {
    proxy::ProxySettings settings{.metrics = metrics, .directory = "."};
    auto listener = SLUICE_TRY(listener_from_flags(flags));
    SLUICE_TRY(config::check_ports(listener, settings));
    settings.listeners.push_back(std::move(listener));
    return settings;
  }
  if (flags.connection.says_how_to_connect() || flags.listen || flags.advertise || flags.node_ids) {
    return fail(Fault::Invalid,
                "with --config, the file has the clusters and the listeners: leave out -b, -F, -X, "
                "--listen, --advertise and --node-ids");
  }
  auto settings = SLUICE_TRY(config::read_checked_proxy_settings(*flags.config));
  if (metrics) settings.metrics = metrics;
  return settings;
}

Result<int> run(const ProxyFlags& flags) {
  hold_signals();
  const auto running = SLUICE_TRY(proxy::Proxy::start(SLUICE_TRY(load(flags))));
  wait_for_stop([&] { running->reload(load(flags)); });
  return status_done;
}

}  // namespace

CommandAction declare_proxy(Command& command) {
  auto flags = std::make_shared<ProxyFlags>();
  command.option("--config", flags->config, "FILE", "A YAML file with clusters and proxy sections");
  command.option(
      "--metrics", flags->metrics, "HOST:PORT",
      "Where to serve /metrics, /healthz and /readyz (default: the file's, else nowhere)");
  command.section("Listening, with no file");
  command.option(
      "--listen", flags->listen, "HOST:PORT",
      formatted("Where clients start; brokers get the ports after it (default: {})", usual_listen));
  command.option("--node-ids", flags->node_ids, "RANGE,...",
                 "The brokers' ids, in the order of their ports (default: 0-9)");
  command.option("--advertise", flags->advertise, "HOST[:PORT]",
                 "Where clients find --listen, if that is elsewhere");
  flags->connection.declare_brokers(command);
  command.examples({"sluice proxy -b localhost:9092 --listen 127.0.0.1:9192",
                    "sluice proxy -F client.properties --node-ids 1-3,101 --metrics 127.0.0.1:9190",
                    "sluice proxy --config sluice.yaml"});
  return [flags] { return run(*flags); };
}

}  // namespace sluice::cli
