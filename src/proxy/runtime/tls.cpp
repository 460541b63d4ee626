#include "proxy/runtime/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "net/core/openssl.h"

namespace sluice::proxy {
namespace {

Result<> trust_clients_of(SSL_CTX* context, const std::string& path) {
  const auto certificates = SLUICE_TRY(net::read_certificate_file(path));
  for (const std::string& der : certificates) {
    const auto authority = net::from_der<net::Certificate>(d2i_X509, der);
    if (!authority || X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) != 1) {
      return fail(Fault::Invalid, "cannot use {}: {}", path, net::openssl_reason());
    }
  }
  // As in Java, any of them ends a chain, and not only a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  return {};
}

std::string printed(auto print) {
  const net::Bio bio(BIO_new(BIO_s_mem()));
  print(bio.get());
  char* text = nullptr;
  const long size = BIO_get_mem_data(bio.get(), &text);
  return size > 0 ? std::string(text, static_cast<std::size_t>(size)) : std::string();
}

std::string subject_of(const X509* certificate) {
  return printed([&](BIO* out) {
    X509_NAME_print_ex(out, X509_get_subject_name(certificate), 0,
                       XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
  });
}

/// Empty if the subject has several common names: it is not clear which one the authority checked.
std::string only_common_name(const X509* certificate) {
  const X509_NAME* const subject = X509_get_subject_name(certificate);
  const int at = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (at < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, at) >= 0) return {};
  return printed([&](BIO* out) {
    ASN1_STRING_print_ex(out, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)),
                         ASN1_STRFLGS_UTF8_CONVERT);
  });
}

}  // namespace

Result<std::shared_ptr<const net::ServerCertificate>> load_listener_tls(const ListenerTls& files) {
  auto credentials = SLUICE_TRY(net::load_credentials({files.certificate, files.key}));
  SSL_CTX* const context = credentials->context.get();
  // Connections last long, and each should show its certificate anew.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
  if (files.client_ca) {
    SLUICE_TRY(trust_clients_of(context, *files.client_ca));
    const int required = files.client_certificate_optional ? 0 : SSL_VERIFY_FAIL_IF_NO_PEER_CERT;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | required, nullptr);
  }
  return credentials;
}

bool has_certificate(const net::TlsContext& context) {
  return SSL_CTX_get0_certificate(context.native()) != nullptr;
}

TlsDetails details_of(const SSL* tls) {
  TlsDetails details{SSL_get_version(tls), SSL_CIPHER_standard_name(SSL_get_current_cipher(tls))};
  if (const char* name = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name))
    details.server_name = name;
  if (const X509* certificate = SSL_get0_peer_certificate(tls)) {
    details.client_subject = subject_of(certificate);
    details.client_certificate = printed([&](BIO* out) { PEM_write_bio_X509(out, certificate); });
  }
  return details;
}

std::optional<Principal> certified_principal(const SSL* tls) {
  const X509* const certificate = SSL_get0_peer_certificate(tls);
  if (certificate == nullptr) return std::nullopt;
  std::string name = only_common_name(certificate);
  if (name.empty()) name = subject_of(certificate);
  if (name.empty()) return std::nullopt;
  return Principal{std::move(name), "certificate"};
}

std::string explain_client_failure(const SSL* tls) {
  if (ERR_peek_error() == 0) return "the client hung up in the TLS handshake";
  const int code = ERR_GET_REASON(ERR_peek_error());
  const std::string reason = net::openssl_reason();
  if (code == SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE)
    return "the client showed no TLS certificate, and one is required";
  if (const long verdict = SSL_get_verify_result(tls); verdict != X509_V_OK) {
    return formatted("the client's TLS certificate is not trusted: {}",
                     X509_verify_cert_error_string(verdict));
  }
  return "TLS with the client failed: " + reason;
}

}  // namespace sluice::proxy
