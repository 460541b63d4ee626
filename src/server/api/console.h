#pragma once

#include "net/http/exchange.h"

namespace sluice::server {

/// Answers a GET outside the API: with a file under /assets/, and otherwise with the console's one
/// page, which reads the path itself. Neither holds anything of a cluster. It does not wait.
http::HttpServerResponse console_file(const http::HttpServerRequest& request);

}  // namespace sluice::server
