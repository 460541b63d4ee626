#include "net/core/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "base/core/strings.h"
#include "net/core/openssl.h"

namespace sluice::net {
namespace {

/// Several TLS records come with one system call, and each is decrypted to the caller's buffer.
constexpr std::size_t read_ahead = 256 * kib;

std::vector<Certificate> certificates_in(std::string_view pem) {
  const Bio bio = reading_bio(pem);
  std::vector<Certificate> all;
  while (X509* const next = PEM_read_bio_X509(bio.get(), nullptr, nullptr, nullptr)) {
    all.emplace_back(next);
  }
  ERR_clear_error();
  return all;
}

bool load_trust(SSL_CTX* context, const Trust& trust) {
  if (!trust.pem.empty()) {
    return std::ranges::all_of(certificates_in(trust.pem), [&](const Certificate& certificate) {
      return X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get()) == 1;
    });
  }
  if (!trust.is_set()) return load_trust(context, system_trust());
  const auto load = trust.is_folder() ? SSL_CTX_load_verify_dir : SSL_CTX_load_verify_file;
  return load(context, trust.location.c_str()) == 1;
}

std::unexpected<Error> unusable(std::string_view what) {
  return fail(Fault::Invalid, "cannot use {}: {}", what, openssl_reason());
}

Result<> choose_algorithms(SSL_CTX* context, const TlsSettings& settings) {
  SSL_CTX_set_min_proto_version(context, settings.require_tls13 ? TLS1_3_VERSION : TLS1_2_VERSION);
  if ((!settings.ciphers.empty() &&
       SSL_CTX_set_cipher_list(context, settings.ciphers.c_str()) != 1) ||
      (!settings.tls13_ciphers.empty() &&
       SSL_CTX_set_ciphersuites(context, settings.tls13_ciphers.c_str()) != 1)) {
    return unusable("ssl.cipher.suites");
  }
  if (!settings.curves.empty() && SSL_CTX_set1_curves_list(context, settings.curves.c_str()) != 1) {
    return unusable("ssl.curves.list");
  }
  if (!settings.signature_algorithms.empty() &&
      SSL_CTX_set1_sigalgs_list(context, settings.signature_algorithms.c_str()) != 1) {
    return unusable("ssl.sigalgs.list");
  }
  return {};
}

}  // namespace

bool load_identity(SSL_CTX* context, const Identity& identity) {
  bool leaf = true;
  for (const Certificate& next : certificates_in(identity.chain)) {
    const long added = std::exchange(leaf, false) ? SSL_CTX_use_certificate(context, next.get())
                                                  : SSL_CTX_add1_chain_cert(context, next.get());
    if (added != 1) return false;
  }
  const PrivateKey key(
      PEM_read_bio_PrivateKey(reading_bio(identity.key).get(), nullptr, nullptr, nullptr));
  return key && SSL_CTX_use_PrivateKey(context, key.get()) == 1;
}

bool name_peer(SSL* ssl, const std::string& host, bool verify) {
  std::string name = host.substr(0, host.find('%'));
  if (name.ends_with('.')) name.pop_back();
  const Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> ip(a2i_IPADDRESS(name.c_str()));
  X509_VERIFY_PARAM* const check = SSL_get0_param(ssl);
  if (ip) return !verify || X509_VERIFY_PARAM_set1_ip_asc(check, name.c_str()) == 1;
  return !name.empty() && SSL_set_tlsext_host_name(ssl, name.c_str()) == 1 &&
         (!verify || X509_VERIFY_PARAM_set1_host(check, name.c_str(), name.size()) == 1);
}

void TlsSettings::choose_ciphers(std::string_view list) {
  if (!list.starts_with("TLS_")) {
    ciphers = list;
    return;
  }
  std::vector<std::string> old_names;
  std::vector<std::string> new_names;
  for (const std::string_view piece : split(list, list.contains(',') ? ',' : ':')) {
    const std::string name(trim(piece));
    if (name.contains("_WITH_")) {
      old_names.emplace_back(OPENSSL_cipher_name(name.c_str()));
    } else {
      new_names.push_back(name);
    }
  }
  ciphers = join(old_names, ":");
  tls13_ciphers = join(new_names, ":");
  if (old_names.empty()) require_tls13 = true;
}

Result<std::shared_ptr<const TlsContext>> TlsContext::make(const TlsSettings& settings) {
  ERR_clear_error();
  auto made = std::make_shared<TlsContext>();
  made->context_.reset(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  made->verify_host_ = settings.verify_host;
  SSL_CTX* const context = made->native();
  if (context == nullptr) return unusable("TLS");
  SLUICE_TRY(choose_algorithms(context, settings));
  if (settings.verify_certificate) {
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    // As in Java, any certificate in the trust store ends a chain, and not only a root.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    if (!load_trust(context, settings.trust)) return unusable("the trusted certificates");
  }
  if (!settings.identity.key.empty() && !load_identity(context, settings.identity)) {
    return unusable("the client certificate");
  }
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_default_read_buffer_len(context, read_ahead);
  return made;
}

}  // namespace sluice::net
