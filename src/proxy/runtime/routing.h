#pragma once

#include <memory>

#include "proxy/runtime/brokers.h"
#include "proxy/runtime/routes.h"
#include "sluice/proxy/factory.h"

// The proxy's own filters, which stand nearest the broker. The arguments outlive the factories.

namespace sluice::proxy {

/// Learns the brokers' addresses from responses, and puts the proxy's in their place.
std::unique_ptr<FilterFactory> make_addresses(Brokers& brokers, const Routes& routes);

/// Finds the brokers of a cluster that the proxy has no login for. A client that comes to the port
/// of a broker that is not yet known is connected to any. Once it has logged in there, this asks
/// for the brokers and hangs up, and the client's next try finds the right one.
std::unique_ptr<FilterFactory> make_pathfinder(const Brokers& brokers);

}  // namespace sluice::proxy
