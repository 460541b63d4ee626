#include "net/core/tls_failure.h"

#include <openssl/err.h>

#include "net/core/openssl.h"

namespace sluice::net {
namespace {

std::unexpected<Error> bad_certificate(long verdict, const std::string& host) {
  const std::string_view reason = X509_verify_cert_error_string(verdict);
  switch (verdict) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return fail(Fault::Denied,
                  "its TLS certificate is not for the host name {}; connect by a name in the "
                  "certificate, or set ssl.endpoint.identification.algorithm=none",
                  host);
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_CERT_SIGNATURE_FAILURE:
      return fail(Fault::Denied,
                  "its TLS certificate is not trusted ({}); name its CA in ssl.ca.location or "
                  "ssl.truststore.location",
                  reason);
    default:
      return fail(Fault::Denied, "its TLS certificate is not valid: {}", reason);
  }
}

std::unexpected<Error> refused_client(const SSL* ssl, const std::string& reason) {
  if (SSL_get_certificate(ssl) == nullptr) {
    return fail(Fault::Denied,
                "it wants a TLS client certificate; set ssl.keystore.location, or "
                "ssl.certificate.location and ssl.key.location");
  }
  return fail(Fault::Denied,
              "it refused the TLS client certificate ({}); it must be in date, and signed by a CA "
              "that the broker trusts",
              reason);
}

}  // namespace

std::unexpected<Error> explain_tls_failure(const SSL* ssl, const std::string& host,
                                           bool certificate_requested) {
  const int code = ERR_GET_REASON(ERR_peek_error());
  const std::string reason = openssl_reason();
  switch (code) {
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
      return bad_certificate(SSL_get_verify_result(ssl), host);
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_REVOKED:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
    case SSL_R_SSLV3_ALERT_UNSUPPORTED_CERTIFICATE:
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
    case SSL_R_TLSV1_ALERT_ACCESS_DENIED:
      return refused_client(ssl, reason);
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
      if (certificate_requested) return refused_client(ssl, reason);
      [[fallthrough]];
    case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION:
    case SSL_R_TLSV1_ALERT_INSUFFICIENT_SECURITY:
    case SSL_R_UNSUPPORTED_PROTOCOL:
    case SSL_R_NO_CIPHERS_AVAILABLE:
    case SSL_R_DH_KEY_TOO_SMALL:
      return fail(Fault::Denied, "the two sides share no TLS version or cipher ({})", reason);
    case SSL_R_TLSV1_UNRECOGNIZED_NAME:
      return fail(Fault::Denied, "it serves no TLS under the host name {}", host);
    case SSL_R_WRONG_VERSION_NUMBER:
    case SSL_R_PACKET_LENGTH_TOO_LONG:
      if (SSL_get_current_cipher(ssl) == nullptr) {
        return fail(Fault::Denied, "it does not speak TLS; check the port and security.protocol");
      }
      [[fallthrough]];
    default:
      return fail(Fault::Unavailable, "TLS failed: {}", reason);
  }
}

}  // namespace sluice::net
