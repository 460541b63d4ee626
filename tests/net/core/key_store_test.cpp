// Stores that keytool and openssl write are tried against a broker, in tests/e2e.

#include "net/core/key_store.h"

#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "net/core/openssl.h"
#include "net/core/tls.h"
#include "support/expect.h"

namespace sluice::net {
namespace {

using namespace std::string_literals;
using test::must;
using test::refusal;

/// A key and its self-signed certificate.
struct Holder {
  PrivateKey key{EVP_EC_gen("P-256")};
  Certificate certificate{X509_new()};

  Holder() {
    X509_set_pubkey(certificate.get(), key.get());
    X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 60);
    X509_sign(certificate.get(), key.get(), EVP_sha256());
  }

  [[nodiscard]] KeyStore store() const {
    return {{to_der(i2d_X509, certificate.get())}, {to_der(i2d_PrivateKey, key.get())}};
  }

  [[nodiscard]] std::string pkcs12(const char* password, int cipher) const {
    const Owned<PKCS12, PKCS12_free> file(PKCS12_create(password, "a", key.get(), certificate.get(),
                                                        nullptr, cipher, cipher, 1, 1, 0));
    return to_der(i2d_PKCS12, file.get());
  }
};

TEST(KeyStore, ReadsPemThatLostItsLineBreaks) {
  const Identity identity = must(client_identity(Holder().store()));
  for (const char* line_end : {"\n", "\r\n", " ", "", "\\n"}) {
    std::string text;
    for (const char c : identity.chain + identity.key) text += c == '\n' ? line_end : ""s + c;
    const Identity read = must(client_identity(must(read_key_store(text, {"", ""}))));
    EXPECT_EQ(read.chain + read.key, identity.chain + identity.key);
  }
  EXPECT_TRUE(TlsContext::make({.trust = {identity.chain}, .identity = identity}));
}

TEST(KeyStore, ChecksAPkcs12Password) {
  const Holder holder;
  const std::string file = holder.pkcs12("pässword", NID_aes_256_cbc);
  EXPECT_TRUE(client_identity(must(read_key_store(file, {"pässword", "pässword"}))));
  EXPECT_EQ(refusal(read_key_store(file, {"other"})), "the store's password is wrong");
  EXPECT_EQ(refusal(read_key_store(file, {})), "the store's password is missing");
  for (const char* none : {"", static_cast<const char*>(nullptr)}) {
    const std::string open = holder.pkcs12(none, NID_pbe_WithSHA1And3_Key_TripleDES_CBC);
    EXPECT_TRUE(client_identity(must(read_key_store(open, {"", ""}))));
  }
}

TEST(KeyStore, PairsTheKeyWithItsOwnCertificate) {
  const KeyStore own = Holder().store();
  KeyStore mixed{Holder().store().certificates, own.keys};
  EXPECT_TRUE(refusal(client_identity(mixed)).contains("does not belong"));
  mixed.certificates.push_back(own.certificates.front());
  EXPECT_TRUE(must(client_identity(mixed)).chain.starts_with(must(trusted_certificates(own))));
}

TEST(KeyStore, RefusesEveryCutOfAStore) {
  const Holder holder;
  const std::string der = holder.store().certificates.front();
  std::string jks = "\xFE\xED\xFE\xED\0\0\0\2\0\0\0\1\0\0\0\2\0\1a--when--\0\5X.509"s;
  append_big_endian(jks, static_cast<std::uint32_t>(der.size()));
  jks += der + std::string(20, 's');
  const std::string pem = must(trusted_certificates(holder.store()));
  for (const auto& [file, password] : {std::pair{jks, ""},
                                       {holder.pkcs12("p", NID_aes_256_cbc), "p"},
                                       {pem.substr(0, pem.find("END ") + 4), ""}}) {
    EXPECT_EQ(must(read_key_store(file, {password})).certificates, std::vector{der});
    for (std::size_t size = 0; size < file.size(); size += 7) {
      EXPECT_FALSE(read_key_store(file.substr(0, size), {password})) << size;
    }
  }
}

}  // namespace
}  // namespace sluice::net
