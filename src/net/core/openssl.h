#pragma once

// For sources, and not for other headers: it brings OpenSSL's headers in.

#include <openssl/evp.h>
#include <openssl/x509.h>

#include <algorithm>
#include <string>

#include "base/core/bytes.h"
#include "base/core/owned.h"

namespace sluice::net {

using Bio = Owned<BIO, BIO_free>;
using Certificate = Owned<X509, X509_free>;
using PrivateKey = Owned<EVP_PKEY, EVP_PKEY_free>;

inline const unsigned char* unsigned_data(Bytes bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

inline unsigned char* writable_data(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

/// Parses `der` with one of OpenSSL's `d2i_` functions. Null if it cannot.
template <typename Pointer>
Pointer from_der(auto parse, Bytes der) {
  const unsigned char* at = unsigned_data(der);
  return Pointer(parse(nullptr, &at, static_cast<long>(der.size())));
}

/// Writes `object` with one of OpenSSL's `i2d_` functions.
std::string to_der(auto write, const auto* object) {
  std::string der(static_cast<std::size_t>(std::max(write(object, nullptr), 0)), '\0');
  unsigned char* at = writable_data(der);
  write(object, &at);
  return der;
}

/// Reads from `bytes`, which must outlive it.
Bio reading_bio(Bytes bytes);

std::string digest(const EVP_MD* hash, Bytes bytes);

struct Identity;

/// Has `context` show this certificate. On false, `openssl_reason` says why it cannot.
bool load_identity(SSL_CTX* context, const Identity& identity);

/// Says which name a server's certificate must have, and sends it unless it is an IP address.
bool name_peer(SSL* ssl, const std::string& host, bool verify);

/// The reason for this thread's latest OpenSSL failure. Clears its queue of failures.
std::string openssl_reason();

}  // namespace sluice::net
