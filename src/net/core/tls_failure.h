#pragma once

#include <openssl/ssl.h>

#include <string>

#include "sluice/result.h"

namespace sluice::net {

/// Why the last call on `ssl` broke the TLS protocol, and what to change. Reads and clears this
/// thread's OpenSSL failures.
std::unexpected<Error> explain_tls_failure(const SSL* ssl, const std::string& host,
                                           bool certificate_requested);

}  // namespace sluice::net
