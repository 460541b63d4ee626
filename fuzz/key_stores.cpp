// Key stores. The first byte picks a sound store, or none, and the passwords. The rest are edits to
// that store: a place of two bytes, how many bytes to take out, how many to put in, and those.

#include <openssl/pkcs12.h>

#include "fuzz.h"
#include "net/core/key_store.h"
#include "net/core/openssl.h"

namespace sluice::fuzz {
namespace {

using namespace std::string_literals;

void append_sized(std::string& out, Bytes bytes) {
  append_big_endian(out, static_cast<std::uint32_t>(bytes.size()));
  out += bytes;
}

/// One key under the empty password, with its certificate. The store's own sum is left zero.
std::string jks_of(const std::string& key, const std::string& certificate) {
  std::string pad(20, 's');
  std::string sealed = pad;
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (at % 20 == 0) pad = net::digest(EVP_sha1(), pad);
    sealed += static_cast<char>(key[at] ^ pad[at % 20]);
  }
  sealed += net::digest(EVP_sha1(), key);
  const auto der = [](char tag, const std::string& content) {
    return std::string{tag, static_cast<char>(content.size())} + content;
  };
  std::string store = "\xFE\xED\xFE\xED\0\0\0\2\0\0\0\1\0\0\0\1\0\1k\0\0\0\0\0\0\0\0"s;
  append_sized(store, der(0x30, der(0x30, der(6, "\x2B\6\1\4\1\x2A\2\x11\1\1")) + der(4, sealed)));
  store += "\0\0\0\1\0\5X.509"s;
  append_sized(store, certificate);
  return store.append(20, '\0');
}

/// The same in every run, so that a finding can be run again.
std::vector<std::string> sound_stores() {
  const std::array<unsigned char, 32> secret{};
  const net::PrivateKey key(
      EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, secret.data(), secret.size()));
  const net::Certificate certificate(X509_new());
  X509_set_pubkey(certificate.get(), key.get());
  ASN1_TIME_set(X509_getm_notBefore(certificate.get()), 0);
  ASN1_TIME_set(X509_getm_notAfter(certificate.get()), 60);
  X509_sign(certificate.get(), key.get(), nullptr);
  const std::string key_der = net::to_der(i2d_PrivateKey, key.get());
  const std::string certificate_der = net::to_der(i2d_X509, certificate.get());
  const auto pem = net::client_identity({{certificate_der}, {key_der}}).value();
  const Owned<PKCS12, PKCS12_free> pkcs12(
      PKCS12_create("", "k", key.get(), certificate.get(), nullptr, -1, -1, 1, -1, 0));

  std::vector stores{pem.chain + pem.key, net::to_der(i2d_PKCS12, pkcs12.get()),
                     jks_of(key_der, certificate_der)};
  for (const std::string& store : stores) {
    require(net::client_identity(net::read_key_store(store, {"", ""}).value()).has_value());
  }
  stores.insert(stores.end(), {key_der, certificate_der, ""});
  return stores;
}

}  // namespace

void run(Bytes input) {
  static const std::vector<std::string> stores = sound_stores();
  const unsigned choice = take_byte(input);
  std::string content = stores[choice / 4 % stores.size()];
  while (!input.empty()) {
    const unsigned high = take_byte(input);
    const std::size_t at = ((high * 256) + take_byte(input)) % (content.size() + 1);
    const unsigned removed = take_byte(input);
    const unsigned size = take_byte(input);
    const Bytes added = input.substr(0, size);
    content.replace(at, removed, added);
    input.remove_prefix(added.size());
  }
  net::StorePasswords passwords{(choice & 1) != 0 ? "pässword" : ""};
  if ((choice & 2) == 0) passwords.key = passwords.store;
  const auto store = net::read_key_store(Exact(content), passwords);
  if (!store) return;
  if (const auto trusted = net::trusted_certificates(*store)) {
    const auto again = net::read_key_store(*trusted, {});
    require(again && again->certificates.size() == store->certificates.size());
  }
  std::ignore = net::client_identity(*store);
}

}  // namespace sluice::fuzz
