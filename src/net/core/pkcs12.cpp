// Walks the bags itself, as PKCS12_parse takes only one key, and only the store's password for it.

#include <openssl/pkcs12.h>

#include "net/core/key_store_formats.h"
#include "net/core/openssl.h"

namespace sluice::net {
namespace {

void free_safes(STACK_OF(PKCS7) * safes) { sk_PKCS7_pop_free(safes, PKCS7_free); }
void free_bags(STACK_OF(PKCS12_SAFEBAG) * bags) {
  sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
}

using Pkcs12 = Owned<PKCS12, PKCS12_free>;
using Safes = Owned<STACK_OF(PKCS7), free_safes>;
using Bags = Owned<STACK_OF(PKCS12_SAFEBAG), free_bags>;
using KeyInfo = Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free>;

/// Tries `password`. The format has two spellings of the empty one, and both are in use.
auto with_password(const std::string& password, auto attempt) {
  const auto outcome = attempt(password.c_str());
  return outcome || !password.empty() ? outcome : attempt(nullptr);
}

Result<> read_bag(const PKCS12_SAFEBAG* bag, const StorePasswords& passwords, KeyStore& store) {
  const int kind = PKCS12_SAFEBAG_get_nid(bag);
  if (kind == NID_certBag) {
    const Certificate certificate(PKCS12_SAFEBAG_get1_cert(bag));
    if (certificate) store.certificates.push_back(to_der(i2d_X509, certificate.get()));
  } else if (kind == NID_keyBag && passwords.key) {
    store.keys.push_back(to_der(i2d_PKCS8_PRIV_KEY_INFO, PKCS12_SAFEBAG_get0_p8inf(bag)));
  } else if (kind == NID_pkcs8ShroudedKeyBag && passwords.key) {
    const auto decrypt = [&](const char* password) {
      return PKCS12_decrypt_skey(bag, password, -1);
    };
    KeyInfo key(with_password(*passwords.key, decrypt));
    // keytool ignores a key password of its own when it writes this format.
    if (!key) key.reset(with_password(passwords.store, decrypt));
    if (!key) return wrong_key_password();
    store.keys.push_back(to_der(i2d_PKCS8_PRIV_KEY_INFO, key.get()));
  }
  return {};
}

}  // namespace

bool is_pkcs12(Bytes content) { return from_der<Pkcs12>(d2i_PKCS12, content) != nullptr; }

Result<KeyStore> read_pkcs12(Bytes content, const StorePasswords& passwords) {
  const auto file = from_der<Pkcs12>(d2i_PKCS12, content);
  const auto verify = [&](const char* password) {
    return PKCS12_verify_mac(file.get(), password, password != nullptr ? -1 : 0);
  };
  // With no password, whatever is not encrypted can still be read, as in Java.
  if (!passwords.store.empty() && PKCS12_mac_present(file.get()) == 1 &&
      with_password(passwords.store, verify) != 1) {
    return wrong_store_password(passwords);
  }
  const Safes safes(PKCS12_unpack_authsafes(file.get()));
  if (!safes) return fail(Fault::Invalid, "the PKCS#12 store is damaged");
  KeyStore store;
  for (int i = 0; i < sk_PKCS7_num(safes.get()); ++i) {
    PKCS7* const safe = sk_PKCS7_value(safes.get(), i);
    const Bags bags(with_password(passwords.store, [&](const char* password) {
      return PKCS7_type_is_encrypted(safe) ? PKCS12_unpack_p7encdata(safe, password, -1)
                                           : PKCS12_unpack_p7data(safe);
    }));
    if (!bags) return wrong_store_password(passwords);
    for (int j = 0; j < sk_PKCS12_SAFEBAG_num(bags.get()); ++j) {
      SLUICE_TRY(read_bag(sk_PKCS12_SAFEBAG_value(bags.get(), j), passwords, store));
    }
  }
  return store;
}

}  // namespace sluice::net
