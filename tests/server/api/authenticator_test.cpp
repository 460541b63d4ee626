#include "server/api/authenticator.h"

#include <gmock/gmock.h>

#include "server/store/accounts.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::server {
namespace {

using test::must;

class AuthenticatorTest : public testing::Test {
 protected:
  /// The caller's name, "nobody", or a problem's code.
  std::string verdict(const Authenticator& authenticator, http::Pairs headers,
                      std::string method = "GET", std::string peer = "127.0.0.1") const {
    headers.emplace_back("host", "localhost");
    const auto caller = authenticator.identify(
        {.method = std::move(method), .headers = std::move(headers), .peer = std::move(peer)},
        setup);
    if (!caller) return caller.error().code;
    return *caller ? (*caller)->name : "nobody";
  }

  void trust(const std::string& block) {
    setup.settings.sign_in.proxy = {.header = "x-user", .from = {must(net::Network::parse(block))}};
  }

  test::Scratch scratch;
  std::shared_ptr<store::Store> store = must(store::Store::open(scratch.path("data")));
  server::Setup setup;
  access::AuditEntry entry{.action = "test"};
};

TEST_F(AuthenticatorTest, OffLoopbackItNeedsAWayToSignInAndIsNeverAnonymous) {
  EXPECT_THAT(test::refusal(Authenticator::open(*store, setup, false)),
              testing::HasSubstr("sluice user add"));
  must(store::add_user(*store, "ops", {}, entry));
  const auto authenticator = must(Authenticator::open(*store, setup, false));
  must(store::remove_user(*store, "ops", {}, entry));
  EXPECT_EQ(verdict(*authenticator, {}), "nobody");

  trust("192.0.2.1");
  const auto behind_proxy = must(Authenticator::open(*store, setup, false));
  setup.settings.sign_in.proxy.reset();
  EXPECT_EQ(verdict(*behind_proxy, {}), "nobody");
}

TEST_F(AuthenticatorTest, AnonymousNeedsALoopbackHostAndNoCredentials) {
  const auto authenticator = must(Authenticator::open(*store, setup, true));
  for (const char* host : {"localhost", "LOCALHOST:1", "127.0.0.1:8080", "127.9.9.9", "[::1]:80"})
    EXPECT_EQ(verdict(*authenticator, {{"host", host}}), "anonymous") << host;
  for (const char* host : {"", "example.org", "localhost.example.org", "127.0.0.1.example.org",
                           "0.0.0.0", "[::]", "192.0.2.1", "localhost@example.org"})
    EXPECT_EQ(verdict(*authenticator, {{"host", host}}), "cross-site") << host;
  EXPECT_EQ(verdict(*authenticator, {{"authorization", "bearer x"}}), "unauthenticated");
  EXPECT_EQ(verdict(*authenticator, {{"authorization", "Bearer"}}), "unauthenticated");
  EXPECT_EQ(verdict(*authenticator, {{"authorization", "Basic eDp5"}}), "nobody");
  EXPECT_EQ(verdict(*authenticator, {{"cookie", "a=b; sluice_session=x"}}), "nobody");
  EXPECT_EQ(verdict(*authenticator, {{"cookie", "not_sluice_session=x"}}), "anonymous");
}

TEST_F(AuthenticatorTest, NobodyIsAnonymousThroughAReverseProxyOrAfterTheFirstUser) {
  const auto authenticator = must(Authenticator::open(*store, setup, true));
  for (const char* name : {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"})
    EXPECT_EQ(verdict(*authenticator, {{name, "192.0.2.1"}}), "cross-site") << name;
  must(store::add_user(*store, "ops", {}, entry));
  must(store::remove_user(*store, "ops", {}, entry));
  EXPECT_EQ(verdict(*authenticator, {}), "nobody");
  EXPECT_EQ(verdict(*must(Authenticator::open(*store, setup, true)), {}), "nobody");
}

TEST_F(AuthenticatorTest, TheOriginIsThePublicUrlOrElseTheHost) {
  const auto authenticator = must(Authenticator::open(*store, setup, true));
  const auto from = [&](const char* origin) {
    return verdict(*authenticator, {{"origin", origin}}, "POST");
  };
  EXPECT_EQ(from("http://localhost"), "anonymous");
  for (const char* origin : {"null", "", "https://localhost", "http://localhost:8080"})
    EXPECT_EQ(from(origin), "cross-site") << origin;
  setup.settings.public_url = "https://Sluice.example.org:443/";
  EXPECT_EQ(from("https://sluice.example.org"), "anonymous");
  EXPECT_EQ(from("http://localhost"), "cross-site");
}

TEST_F(AuthenticatorTest, AProxyNamesOneValidUserFromItsOwnAddresses) {
  trust("192.0.2.0/25");
  const auto authenticator = must(Authenticator::open(*store, setup, true));
  const auto through = [&](http::Pairs headers, const char* peer = "192.0.2.127") {
    return verdict(*authenticator, std::move(headers), "GET", peer);
  };
  EXPECT_EQ(through({{"x-user", "ops"}}), "ops");
  EXPECT_EQ(through({{"x-user", "ops"}}, "192.0.2.128"), "nobody");
  EXPECT_EQ(through({{"x-user", "ops"}, {"x-forwarded-for", "192.0.2.1"}}, "127.0.0.1"), "nobody");
  EXPECT_EQ(through({{"x-user", ""}}), "nobody");
  EXPECT_EQ(through({{"x-user", "ops"}, {"x-user", "zed"}}), "unauthenticated");
  EXPECT_EQ(through({{"x-user", "ops, zed"}}), "unauthenticated");
  EXPECT_EQ(through({{"x-user", "anonymous"}}), "unauthenticated");
  EXPECT_EQ(through({{"x-user", "ops"}, {"authorization", "Bearer a.b.c"}}), "ops");
  EXPECT_EQ(through({{"x-user", "ops"}, {"authorization", "Bearer sluice_x"}}), "unauthenticated");
}

}  // namespace
}  // namespace sluice::server
