#pragma once

#include <chrono>

#include "net/core/address.h"
#include "net/core/cancel_signal.h"
#include "net/core/descriptor.h"
#include "sluice/result.h"

namespace sluice::net {

/// A connected, non-blocking socket with Nagle's delay off. Every address of the host is tried,
/// and a silent one does not hold the others up. `timeout` covers the look-up and the connecting
/// together. Fails as `Unavailable` or `Cancelled`, without naming the address.
Result<Descriptor> connect_tcp(const Address& address, const CancelSignal& cancel,
                               std::chrono::milliseconds timeout);

/// The failure of a wait that lasted `timeout`.
std::unexpected<Error> no_answer(std::chrono::milliseconds timeout);

/// `errno` as a lower-case phrase.
std::string describe_errno(int code);

}  // namespace sluice::net
