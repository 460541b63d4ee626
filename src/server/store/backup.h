#pragma once

#include <string>

#include "sluice/result.h"

namespace sluice::store {

/// Writes a snapshot of the folder's store to the new file `target`, with mode 0600. The copy gets
/// that name only once it has been checked and synced. The store may be in use, and is not
/// migrated.
Result<> back_up(const std::string& data_dir, const std::string& target);

}  // namespace sluice::store
