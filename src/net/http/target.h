#pragma once

#include <string_view>

#include "net/http/exchange.h"
#include "sluice/result.h"

namespace sluice::http {

/// Fills in the path and query of `request`, and gives the authority if `target` is a whole URL, as
/// a view of it. An error repeats none of `target`.
Result<std::string_view> read_target(std::string_view target, HttpServerRequest& request);

/// Whether `text` is a host, with or without a port.
bool is_authority(std::string_view text);

}  // namespace sluice::http
