// Java's own key store format, which OpenSSL does not read.

#include <openssl/pkcs12.h>

#include <cstdint>

#include "net/core/key_store_formats.h"
#include "net/core/openssl.h"

namespace sluice::net {
namespace {

constexpr std::size_t sha1_size = 20;
constexpr std::uint32_t key_entry = 1;
constexpr std::uint32_t certificate_entry = 2;

/// Gives zeros and empty views once it has run past the end.
class Reader {
 public:
  explicit Reader(Bytes bytes) : rest_(bytes) {}

  Bytes take(std::size_t size) {
    if (size > rest_.size()) ok_ = false;
    if (!ok_) return {};
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  template <typename T>
  T number() {
    const Bytes bytes = take(sizeof(T));
    return ok_ ? load_big_endian<T>(std::to_address(bytes.begin())) : 0;
  }

  Bytes name() { return take(number<std::uint16_t>()); }
  Bytes blob() { return take(number<std::uint32_t>()); }

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] Bytes rest() const { return rest_; }

 private:
  Bytes rest_;
  bool ok_ = true;
};

/// Java hashes a password as big-endian UTF-16.
std::string utf16(const std::string& password) {
  int size = 0;
  unsigned char* const units =
      OPENSSL_utf82uni(password.data(), static_cast<int>(password.size()), nullptr, &size);
  if (units == nullptr) return {};
  std::string out(units, units + size - 2);  // Less the terminator.
  OPENSSL_free(units);
  return out;
}

std::unexpected<Error> damaged() { return fail(Fault::Invalid, "the JKS store is damaged"); }

/// The protected bytes are a salt, the key under a chain of SHA-1 sums, and a check sum.
Result<std::string> decrypt_key(Bytes der, const std::string& password) {
  const auto info = from_der<Owned<X509_SIG, X509_SIG_free>>(d2i_X509_SIG, der);
  if (!info) return damaged();
  const ASN1_OCTET_STRING* octets = nullptr;
  X509_SIG_get0(info.get(), nullptr, &octets);
  const Bytes sealed(reinterpret_cast<const char*>(ASN1_STRING_get0_data(octets)),
                     static_cast<std::size_t>(ASN1_STRING_length(octets)));
  if (sealed.size() < 2 * sha1_size) return damaged();
  const std::string secret = utf16(password);
  std::string pad(sealed.substr(0, sha1_size));
  std::string key(sealed.substr(sha1_size, sealed.size() - (2 * sha1_size)));
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (at % sha1_size == 0) pad = digest(EVP_sha1(), pad.insert(0, secret));
    key[at] = static_cast<char>(key[at] ^ pad[at % sha1_size]);
  }
  if (!sealed.ends_with(digest(EVP_sha1(), secret + key))) return wrong_key_password();
  return key;
}

}  // namespace

bool is_jks(Bytes content) { return content.starts_with("\xFE\xED\xFE\xED"); }

Result<KeyStore> read_jks(Bytes content, const StorePasswords& passwords) {
  Reader reader(content.substr(4));
  const auto version = reader.number<std::uint32_t>();
  KeyStore store;
  std::vector<Bytes> sealed_keys;
  for (auto entries = reader.number<std::uint32_t>(); entries > 0 && reader.ok(); --entries) {
    const auto kind = reader.number<std::uint32_t>();
    if (kind != key_entry && kind != certificate_entry) return damaged();
    reader.name();                   // The alias.
    reader.number<std::uint64_t>();  // When it was made.
    if (kind == key_entry) sealed_keys.push_back(reader.blob());
    auto certificates = kind == key_entry ? reader.number<std::uint32_t>() : 1;
    for (; certificates > 0 && reader.ok(); --certificates) {
      if (version >= 2) reader.name();  // "X.509".
      store.certificates.emplace_back(reader.blob());
    }
  }
  const std::string covered(content.substr(0, content.size() - reader.rest().size()));
  const Bytes sum = reader.take(sha1_size);
  if (!reader.ok()) return damaged();
  // As in Java, the sum is checked only when there is a password. The words are part of the format.
  if (!passwords.store.empty() &&
      sum != digest(EVP_sha1(), utf16(passwords.store) + "Mighty Aphrodite" + covered)) {
    return wrong_store_password(passwords);
  }
  if (!passwords.key) return store;
  for (const Bytes sealed : sealed_keys) {
    store.keys.push_back(SLUICE_TRY(decrypt_key(sealed, *passwords.key)));
  }
  return store;
}

}  // namespace sluice::net
