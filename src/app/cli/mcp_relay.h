#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "net/http/exchange.h"
#include "sluice/result.h"

namespace sluice::cli {

/// Takes one message of the Model Context Protocol to an endpoint, with these headers, and gives
/// the response. It stops early once `cancelled` says so. Several threads call it at once.
using McpEndpoint = std::function<Result<std::string>(
    std::string_view message, const http::Pairs& headers, const http::GiveUp& cancelled)>;

/// Passes each request on standard input to `endpoint`, and prints the responses as they come. It
/// returns on a signal, or once the input has ended and all its requests are answered.
Result<> relay_standard_input(const McpEndpoint& endpoint);

}  // namespace sluice::cli
