#pragma once

#include <openssl/ssl.h>

#include "base/core/owned.h"
#include "net/http/server.h"

namespace sluice::http {

/// Any thread may make sessions from it, and they may outlive it.
class ServerCertificate {
 public:
  Owned<SSL_CTX, SSL_CTX_free> context;
};

}  // namespace sluice::http
