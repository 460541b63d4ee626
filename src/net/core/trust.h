#pragma once

#include <string>

namespace sluice::net {

/// The certificate authorities to believe. At most one member is set; with none, the machine's.
struct Trust {
  std::string pem;
  /// A PEM file, or a folder with OpenSSL's hashed names.
  std::string location;

  [[nodiscard]] bool is_set() const { return !pem.empty() || !location.empty(); }
  [[nodiscard]] bool is_folder() const;

  /// The certificates, wherever they are kept. What cannot be read is left out.
  [[nodiscard]] std::string to_pem() const;
};

/// What this machine trusts: $SSL_CERT_FILE and $SSL_CERT_DIR, or else the distribution's bundle.
/// It is always set, since the libraries' own defaults are paths on the machine that built them.
Trust system_trust();

}  // namespace sluice::net
