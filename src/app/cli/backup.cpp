#include "server/store/backup.h"

#include <memory>

#include "app/cli/command.h"
#include "app/cli/signals.h"
#include "app/cli/user_store.h"

namespace sluice::cli {
namespace {

struct BackupFlags {
  std::optional<std::string> target;
  StoreFlags store;
};

Result<int> write_backup(const BackupFlags& flags) {
  if (!flags.target || flags.target->empty() || flags.target == "-")
    return fail(Fault::Invalid, "name a new file for the backup");
  // So that Ctrl-C leaves no partial copy behind.
  catch_signals();
  SLUICE_TRY(store::back_up(SLUICE_TRY(flags.store.resolve()).data_dir, *flags.target));
  return status_done;
}

}  // namespace

CommandAction declare_backup(Command& command) {
  auto flags = std::make_shared<BackupFlags>();
  command.argument("FILE", flags->target, "The copy, which must not exist yet");
  flags->store.declare(command);
  command.examples({"sluice backup sluice-backup.db --config sluice.yaml"});
  return [flags] { return write_backup(*flags); };
}

}  // namespace sluice::cli
