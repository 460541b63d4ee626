#include "app/cli/user_store.h"

namespace sluice::cli {

void StoreFlags::declare(Command& command) {
  command.option("--config", config, "FILE", "The server's configuration file");
  command.option("--data-dir", data_dir, "DIR", "The server's data folder (default: the file's)");
}

Result<config::AccessSettings> StoreFlags::resolve() const {
  if (!config && !data_dir) return fail(Fault::Invalid, "give --config FILE or --data-dir DIR");
  if (data_dir == "") return fail(Fault::Invalid, "--data-dir is empty");
  config::AccessSettings access;
  if (config) access = SLUICE_TRY(config::read_access(*config));
  if (data_dir) access.data_dir = *data_dir;
  return access;
}

Result<std::shared_ptr<store::Store>> StoreFlags::open() const {
  return store::Store::open_existing(SLUICE_TRY(resolve()).data_dir);
}

access::AuditEntry cli_entry(std::string action) {
  return {.via = "cli", .action = std::move(action)};
}

std::string utc_time(Timestamp time) {
  std::string text;
  append_utc_time(text, time);
  return text;
}

}  // namespace sluice::cli
