#include "net/core/key_store.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/provider.h>
#include <openssl/x509v3.h>

#include <cctype>

#include "base/core/base64.h"
#include "base/core/text_file.h"
#include "net/core/key_store_formats.h"
#include "net/core/openssl.h"

namespace sluice::net {
namespace {

constexpr std::string_view pem_begin = "-----BEGIN ";
constexpr std::string_view pem_end = "-----END ";
constexpr std::string_view pem_dashes = "-----";

/// Older Java and OpenSSL releases encrypt stores with RC2 or DES.
void allow_legacy_ciphers() {
  static const Owned<OSSL_PROVIDER, OSSL_PROVIDER_unload> provider(
      OSSL_PROVIDER_try_load(nullptr, "legacy", /*retain_fallbacks=*/1));
}

std::string to_pem(std::string_view label, Bytes der) {
  constexpr std::size_t line = 64;
  const std::string text = base64_encode(der);
  std::string pem = formatted("-----BEGIN {}-----\n", label);
  for (std::size_t at = 0; at < text.size(); at += line) pem += text.substr(at, line) + "\n";
  return pem + formatted("-----END {}-----\n", label);
}

/// Decodes Base64 that is broken up by white space, or by line ends written as `\n`.
Result<std::string> pem_body(std::string_view body) {
  std::string digits;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body.substr(at, 2) == "\\n" || body.substr(at, 2) == "\\r") {
      ++at;
    } else if (std::isspace(static_cast<unsigned char>(body[at])) == 0) {
      digits += body[at];
    }
  }
  if (auto der = base64_decode(digits)) return *std::move(der);
  return fail(Fault::Invalid, "a PEM block is damaged");
}

Result<std::string> read_pem_key(std::string_view pem, std::string password) {
  // A null callback takes the password from the last argument, and never asks the terminal.
  const PrivateKey key(
      PEM_read_bio_PrivateKey(reading_bio(pem).get(), nullptr, nullptr, password.data()));
  if (key) return to_der(i2d_PrivateKey, key.get());
  if (pem.contains("ENCRYPTED")) return wrong_key_password();
  return fail(Fault::Invalid, "the private key is damaged, or of an unknown kind");
}

Result<KeyStore> read_pem(std::string_view text, const StorePasswords& passwords) {
  KeyStore store;
  for (std::size_t at = 0; (at = text.find(pem_begin, at)) != std::string_view::npos;) {
    const std::size_t label_start = at + pem_begin.size();
    const std::size_t label_end = text.find(pem_dashes, label_start);
    const std::size_t end = label_end == std::string_view::npos
                                ? label_end
                                : text.find(pem_end, label_end + pem_dashes.size());
    if (end == std::string_view::npos) return fail(Fault::Invalid, "a PEM block has no END line");
    const auto label = text.substr(label_start, label_end - label_start);
    const auto body = text.substr(0, end).substr(label_end + pem_dashes.size());
    at = end;
    if (label.ends_with("CERTIFICATE")) {
      store.certificates.push_back(SLUICE_TRY(pem_body(body)));
    } else if (label.ends_with("PRIVATE KEY") && passwords.key) {
      // OpenSSL's old way of encrypting a key puts header lines before the Base64.
      const std::string pem =
          body.contains("Proc-Type:")
              ? formatted("-----BEGIN {0}-----{1}-----END {0}-----\n", label, body)
              : to_pem(label, SLUICE_TRY(pem_body(body)));
      store.keys.push_back(SLUICE_TRY(read_pem_key(pem, *passwords.key)));
    }
  }
  return store;
}

Result<KeyStore> read_any(Bytes content, const StorePasswords& passwords) {
  if (content.empty()) return fail(Fault::Invalid, "it is empty");
  if (is_jks(content)) return read_jks(content, passwords);
  if (is_pkcs12(content)) return read_pkcs12(content, passwords);
  if (from_der<Certificate>(d2i_X509, content)) {
    return KeyStore{.certificates = {std::string(content)}};
  }
  // Only the blocks of PEM are read, and the comments between them may be any bytes.
  const std::string text = decode_text(content).value_or(std::string(content));
  if (text.contains(pem_begin)) return read_pem(text, passwords);
  if (from_der<PrivateKey>(d2i_AutoPrivateKey, content)) {
    return KeyStore{.keys = {std::string(content)}};
  }
  return fail(Fault::Invalid,
              "it is not PEM, PKCS#12 or JKS; keytool -importkeystore converts other stores");
}

Result<std::vector<Certificate>> parse_certificates(const KeyStore& store) {
  std::vector<Certificate> all;
  for (const std::string& der : store.certificates) {
    all.push_back(from_der<Certificate>(d2i_X509, der));
    if (!all.back()) return fail(Fault::Invalid, "a certificate is damaged: {}", openssl_reason());
  }
  if (all.empty()) return fail(Fault::Invalid, "it holds no certificate");
  return all;
}

std::string certificate_pem(const Certificate& certificate) {
  return to_pem("CERTIFICATE", to_der(i2d_X509, certificate.get()));
}

/// Removes and gives the first certificate that passes `test`, or null.
Certificate take_if(std::vector<Certificate>& certificates, auto test) {
  const auto found = std::ranges::find_if(certificates, test, &Certificate::get);
  if (found == certificates.end()) return nullptr;
  Certificate taken = std::move(*found);
  certificates.erase(found);
  return taken;
}

}  // namespace

std::unexpected<Error> wrong_store_password(const StorePasswords& passwords) {
  return fail(Fault::Invalid, "the store's password is {}",
              passwords.store.empty() ? "missing" : "wrong");
}

std::unexpected<Error> wrong_key_password() {
  return fail(Fault::Invalid, "the private key's password (ssl.key.password) is wrong or missing");
}

Result<KeyStore> read_key_store(Bytes content, const StorePasswords& passwords) {
  allow_legacy_ciphers();
  auto store = read_any(content, passwords);
  ERR_clear_error();
  return store;
}

Result<std::string> trusted_certificates(const KeyStore& store) {
  const auto certificates = SLUICE_TRY(parse_certificates(store));
  std::string pem;
  for (const Certificate& certificate : certificates) pem += certificate_pem(certificate);
  return pem;
}

Result<Identity> client_identity(const KeyStore& store) {
  if (store.keys.empty()) return fail(Fault::Invalid, "it holds no private key");
  auto certificates = SLUICE_TRY(parse_certificates(store));
  for (const std::string& der : store.keys) {
    const auto key = from_der<PrivateKey>(d2i_AutoPrivateKey, der);
    Certificate link = take_if(certificates, [&](X509* candidate) {
      return key && X509_check_private_key(candidate, key.get()) == 1;
    });
    ERR_clear_error();
    if (!link) continue;
    const Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> info(EVP_PKEY2PKCS8(key.get()));
    Identity identity{.key = to_pem("PRIVATE KEY", to_der(i2d_PKCS8_PRIV_KEY_INFO, info.get()))};
    while (link) {
      identity.chain += certificate_pem(link);
      link = take_if(certificates, [&](X509* issuer) {
        return X509_cmp(issuer, link.get()) != 0 &&
               X509_check_issued(issuer, link.get()) == X509_V_OK;
      });
    }
    return identity;
  }
  return fail(Fault::Invalid, "the private key does not belong to the certificate");
}

}  // namespace sluice::net
