#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/core/key_store.h"
#include "sluice/result.h"

// NOLINTNEXTLINE(readability-identifier-naming): OpenSSL's own name.
struct ssl_ctx_st;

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

struct TlsSettings {
  Trust trust;
  /// The client certificate, or empty for none.
  Identity identity;
  bool verify_certificate = true;
  bool verify_host = true;
  /// Without it, TLS 1.2 is allowed too.
  bool require_tls13 = false;
  /// In OpenSSL's syntax, or empty for its defaults.
  std::string ciphers;
  std::string tls13_ciphers;
  std::string curves;
  std::string signature_algorithms;

  /// Takes an OpenSSL cipher string, or Java's list of standard names.
  void choose_ciphers(std::string_view list);
};

/// The client side of TLS, for any number of connections and threads.
class TlsContext {
 public:
  static Result<std::shared_ptr<const TlsContext>> make(const TlsSettings& settings);

  [[nodiscard]] ssl_ctx_st* native() const { return context_.get(); }
  [[nodiscard]] bool verifies_host() const { return verify_host_; }

 private:
  std::shared_ptr<ssl_ctx_st> context_;
  bool verify_host_ = true;
};

}  // namespace sluice::net
