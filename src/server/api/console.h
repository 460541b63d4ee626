#pragma once

#include "net/http/exchange.h"

namespace sluice::server {

/// Answers a GET outside the API: with a file under /assets/, and otherwise with the console's one
/// page, which reads the path itself. Neither holds anything of a cluster. It does not wait.
http::Response console_file(const http::Request& request);

}  // namespace sluice::server
