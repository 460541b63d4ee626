#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice::net {

/// The contents of a store, in DER and in the order stored.
struct KeyStore {
  std::vector<std::string> certificates;
  /// Private keys, decrypted.
  std::vector<std::string> keys;
};

struct StorePasswords {
  std::string store;
  /// The password of the keys. With none, keys are left unread, as a trust store needs.
  std::optional<std::string> key;
};

/// A certificate with its private key, in PEM.
struct Identity {
  /// The certificate, then its issuers.
  std::string chain;
  /// Not encrypted.
  std::string key;
};

/// Reads PEM, PKCS#12, JKS or one DER certificate or key, whichever `content` is. PEM may have lost
/// its line breaks, as it does in a properties file. Errors do not name the store.
Result<KeyStore> read_key_store(Bytes content, const StorePasswords& passwords);

/// Every certificate, in PEM. Fails if there is none.
Result<std::string> trusted_certificates(const KeyStore& store);

/// The first key that has a certificate, with that certificate's chain.
Result<Identity> client_identity(const KeyStore& store);

}  // namespace sluice::net
