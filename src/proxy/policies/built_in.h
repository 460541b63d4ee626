#pragma once

#include <memory>

#include "proxy/policies/access.h"
#include "sluice/proxy/factory.h"

namespace sluice::proxy {

/// `log`: a line for each request, with no record content or credentials.
Result<std::unique_ptr<FilterFactory>> make_log(const FactorySetup& setup);

/// Stands nearest the client on a listener that gives roles or shares the proxy's identity, and
/// enforces each client's grants. `access` outlives the factory.
std::unique_ptr<FilterFactory> make_grants(const Reloadable<ListenerAccess>& access);

}  // namespace sluice::proxy
