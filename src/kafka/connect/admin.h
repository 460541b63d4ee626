#pragma once

#include <memory>

#include "kafka/client/admin.h"
#include "kafka/client/settings.h"

namespace sluice::client {

/// Opens an admin client on a cluster, without waiting for a broker.
Result<std::unique_ptr<Admin>> open_admin(const ConnectionSettings& settings);

}  // namespace sluice::client
