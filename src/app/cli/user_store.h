#pragma once

#include <memory>
#include <optional>
#include <string>

#include "access/audit_entry.h"
#include "app/cli/command.h"
#include "app/config/config.h"
#include "base/core/timestamp.h"
#include "server/store/store.h"
#include "sluice/result.h"

namespace sluice::cli {

/// The flags that say which server's store a command works on.
struct StoreFlags {
  std::optional<std::string> config;
  std::optional<std::string> data_dir;

  void declare(Command& command);

  /// The data folder and the roles. `--data-dir` wins over the file's folder, as it does for
  /// `serve`. With no file there are no roles.
  [[nodiscard]] Result<config::AccessSettings> resolve() const;

  /// Opens the store. It never creates one, so that a mistyped path does not pass for an empty
  /// store.
  [[nodiscard]] Result<std::shared_ptr<store::Store>> open() const;
};

/// An audit entry for a change that is made from the command line.
access::AuditEntry cli_entry(std::string action);

/// ISO 8601, in UTC.
std::string utc_time(Timestamp time);

}  // namespace sluice::cli
