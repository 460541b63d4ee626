#pragma once

#include <string>

#include "sluice/result.h"

namespace sluice::store {

/// Whether the folder has a store with a user in it. Unlike `Store::open`, it neither makes nor
/// migrates one, so it is safe beside a running server of an older release. A store that
/// `Store::open` would refuse for what it holds is any fault but `Fault::Io`.
Result<bool> peek_for_users(const std::string& data_dir);

}  // namespace sluice::store
