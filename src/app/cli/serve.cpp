#include <memory>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/signals.h"
#include "app/cli/xdg.h"
#include "app/config/check.h"
#include "app/config/config.h"
#include "server/api/server.h"

namespace sluice::cli {
namespace {

struct ServeFlags {
  std::optional<std::string> listen;
  std::optional<std::string> data_dir;
  ConnectionFlags connection;
};

Result<std::string> usual_data_dir() {
  if (const auto folder = state_folder()) return folder->string();
  return fail(Fault::Invalid, "there is no home folder to keep data in; give --data-dir DIR");
}

Result<server::ServerSettings> settings_from_flags(const ServeFlags& flags) {
  server::ServerSettings settings;
  ClusterChoice choice = SLUICE_TRY(flags.connection.resolve());
  settings.clusters.push_back({.place = {"default"}, .connection = std::move(choice.settings)});
  if (!flags.data_dir) settings.data_dir = SLUICE_TRY(usual_data_dir());
  return settings;
}

Result<server::ServerSettings> load(const ServeFlags& flags) {
  const auto& file = flags.connection.config;
  auto settings =
      SLUICE_TRY(file ? config::read_checked_settings(*file) : settings_from_flags(flags));
  if (flags.data_dir) settings.data_dir = *flags.data_dir;
  if (flags.listen) {
    const auto address = config::parse_listen(*flags.listen);
    if (!address) return fail(address.error().within("--listen"));
    settings.listen = *address;
  }
  return settings;
}

Result<> check(const ServeFlags& flags) {
  const ConnectionFlags& given = flags.connection;
  if (given.cluster) {
    return fail(Fault::Invalid, "serve takes no --cluster: it serves every cluster of the file");
  }
  if (given.config && given.says_how_to_connect()) {
    return fail(Fault::Invalid,
                "with --config, the file says how to connect: leave out -b, -F, -X and --registry");
  }
  if (flags.data_dir == "") return fail(Fault::Invalid, "--data-dir is empty");
  return {};
}

Result<int> serve(const ServeFlags& flags) {
  hold_signals();
  SLUICE_TRY(check(flags));
  const auto running = SLUICE_TRY(server::ApiServer::start(SLUICE_TRY(load(flags))));
  wait_for_stop([&] { running->reload(load(flags)); });
  return status_done;
}

}  // namespace

CommandAction declare_serve(Command& command) {
  auto flags = std::make_shared<ServeFlags>();
  command.option("--listen", flags->listen, "HOST:PORT",
                 "Where to listen (default: the file's, else 127.0.0.1:8080)");
  command.option("--data-dir", flags->data_dir, "DIR",
                 "Where users and the trail are kept (default: the file's; with no file, "
                 "~/.local/state/sluice)");
  flags->connection.declare(command);
  command.examples({"sluice serve -b localhost:9092", "sluice serve --config sluice.yaml"});
  return [flags] { return serve(*flags); };
}

}  // namespace sluice::cli
