#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sluice/result.h"

// NOLINTNEXTLINE(readability-identifier-naming): OpenSSL's own name.
struct ssl_ctx_st;

namespace sluice::net {

/// The paths of a server's PEM files.
struct TlsFiles {
  std::string certificate;
  std::string key;

  bool operator==(const TlsFiles&) const = default;
};

/// A server's certificate and key, read and checked. Any thread may make TLS sessions from it, and
/// they may outlive it.
struct ServerCertificate {
  std::shared_ptr<ssl_ctx_st> context;
};

Result<std::shared_ptr<const ServerCertificate>> load_credentials(const TlsFiles& files);

/// The certificates in a file, in DER. Fails if there is none.
Result<std::vector<std::string>> read_certificate_file(const std::string& path);

}  // namespace sluice::net
