#pragma once

#include <string>

#include "sluice/result.h"

namespace sluice::store {

/// Whether the folder has a store with a user in it. Unlike `Store::open`, it neither makes nor
/// migrates one, so it is safe beside a running server of an older release. `Fault::Io` means that
/// the file could not be read, and any other fault that `Store::open` would refuse its contents.
Result<bool> peek_for_users(const std::string& data_dir);

}  // namespace sluice::store
