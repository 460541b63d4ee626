#include <openssl/pem.h>

#include "base/core/strings.h"
#include "net/core/openssl.h"
#include "net/http/rig.h"
#include "support/scratch.h"

namespace sluice::http {
namespace {

std::string written(const std::function<void(BIO*)>& write) {
  const net::Bio bio(BIO_new(BIO_s_mem()));
  write(bio.get());
  char* start = nullptr;
  const long size = BIO_get_mem_data(bio.get(), &start);
  return {start, static_cast<std::size_t>(size)};
}

Result<std::shared_ptr<const ServerCertificate>> load(const std::string& certificate,
                                                      const std::string& key) {
  const test::Scratch scratch;
  return load_credentials({scratch.write("cert.pem", certificate), scratch.write("key.pem", key)});
}

long serial_seen(const Client& client) {
  return ASN1_INTEGER_get(X509_get0_serialNumber(SSL_get0_peer_certificate(client.session())));
}

TEST(ServerCertificate, ReadsPemAsPeopleSaveIt) {
  const TlsFiles pem = make_pem();
  const auto windows = [](const std::string& text) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : trim(text)) saved += c == '\n' ? " \r\n" : std::string(1, c);
    return saved;
  };
  EXPECT_TRUE(load(windows(pem.certificate), windows(pem.key)));
  EXPECT_TRUE(load(pem.key + pem.certificate, pem.key + pem.certificate));
}

TEST(ServerCertificate, NamesTheFileAndItsFault) {
  const TlsFiles pem = make_pem();
  const std::vector<std::array<std::string, 3>> cases{
      {pem.certificate, make_pem().key, "key.pem: the private key does not belong"},
      {pem.certificate, make_pem(1, "password").key, "key.pem is encrypted"},
      {pem.certificate, pem.certificate, "key.pem holds no private key"},
      {pem.key, pem.key, "cert.pem holds no certificate"},
      {pem.certificate, pem.key.substr(0, 80), "key.pem: a PEM block has no END line"},
      {"", pem.key, "cert.pem: it is empty"},
      {pem.certificate, "words", "key.pem: it is not PEM"},
  };
  for (const auto& [certificate, key, message] : cases) {
    EXPECT_THAT(test::refusal(load(certificate, key)), HasSubstr(message));
  }
  const std::string missing = test::Scratch().path("missing.pem");
  EXPECT_THAT(test::refusal(load_credentials({missing, missing})), HasSubstr(missing));
}

TEST(Tls, ANewCertificateIsForLaterConnections) {
  Rig rig({.tls = make_credentials(1)});
  Client before = rig.connect();
  rig.server->replace(make_credentials(2));
  EXPECT_EQ(serial_seen(rig.connect()), 2);
  EXPECT_EQ(serial_seen(before), 1);
  EXPECT_EQ(before.ask(get("/")).status, 200);
}

TEST(Tls, TheWrongProtocolIsToldSo) {
  const Rig secure({.tls = make_credentials()});
  const Answer answer = Client(secure.server->address()).ask(get("/"));
  EXPECT_EQ(answer.status, 400);
  EXPECT_THAT(answer.body, HasSubstr("use https://"));
  EXPECT_EQ(secure.admitted, 0);
  const Rig plain;
  EXPECT_THAT(plain.connect().ask("\x16\x03\x01").body, HasSubstr("use http://"));
}

TEST(Tls, AHandshakeThatStallsOrBreaksIsClosed) {
  const Rig rig({.tls = make_credentials(), .request_timeout = 500ms});
  for (const std::string start : {"\x16\x03", "\x16 is all that is right"}) {
    Client client(rig.server->address());
    client.send(start);
    EXPECT_THAT(client.rest(), Not(HasSubstr("HTTP")));
  }
  EXPECT_EQ(rig.connect().ask(get("/")).status, 200);
}

}  // namespace

TlsFiles make_pem(long serial, const char* password) {
  const net::PrivateKey key(EVP_EC_gen("P-256"));
  const net::Certificate owner(X509_new());
  X509* const certificate = owner.get();
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), serial);
  X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
  X509_set_pubkey(certificate, key.get());
  X509_sign(certificate, key.get(), EVP_sha256());
  return {written([&](BIO* bio) { PEM_write_bio_X509(bio, certificate); }), written([&](BIO* bio) {
            PEM_write_bio_PrivateKey(bio, key.get(), password ? EVP_aes_128_cbc() : nullptr,
                                     nullptr, 0, nullptr, const_cast<char*>(password));
          })};
}

std::shared_ptr<const ServerCertificate> make_credentials(long serial) {
  const TlsFiles pem = make_pem(serial);
  return must(load(pem.certificate, pem.key));
}

}  // namespace sluice::http
