#include "net/core/sasl.h"

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "net/core/oauth.h"
#include "support/expect.h"
#include "support/loopback.h"

namespace sluice::net {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using test::Caller;
using test::LoopbackServer;
using test::must;
using test::refusal;

Result<std::unique_ptr<SaslExchange>> begin(const SaslLogin& login) {
  return login.begin(CancelSignal(), 60s);
}

TEST(Plain, SendsTheCredentialsOnce) {
  const auto exchange = must(begin(*plain_login({"ann", "pw"})));
  EXPECT_EQ(exchange->first(), "\0ann\0pw"s);
  EXPECT_EQ(must(exchange->next("")), std::nullopt);
}

/// The example of RFC 7677, section 3.
class Scram : public testing::Test {
 protected:
  const std::string nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
  const std::string salted = ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=";
  std::unique_ptr<SaslExchange> exchange =
      scram_exchange({.credentials = {"user", "pencil"}}, "rOprNGfwEbeRWgbNEkqO");
};

TEST_F(Scram, FollowsTheStandard) {
  EXPECT_EQ(exchange->first(), "n,,n=user,r=rOprNGfwEbeRWgbNEkqO");
  EXPECT_EQ(must(exchange->next("r=" + nonce + salted + "4096")),
            "c=biws,r=" + nonce + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
  EXPECT_EQ(must(exchange->next("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=")), std::nullopt);
}

TEST_F(Scram, RefusesAServerThatDoesNotKnowThePassword) {
  must(exchange->next("r=" + nonce + salted + "4096"));
  for (const char* last : {"v=7rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=", "v=", ""}) {
    EXPECT_TRUE(refusal(exchange->next(last)).contains("could not prove"));
  }
}

TEST_F(Scram, RefusesAWeakOrForeignChallenge) {
  EXPECT_TRUE(refusal(exchange->next("r=other" + salted + "4096")).contains("malformed"));
  EXPECT_TRUE(refusal(exchange->next("")).contains("malformed"));
  EXPECT_TRUE(refusal(exchange->next("r=" + nonce + salted + "1")).contains("iterations"));
  EXPECT_TRUE(refusal(exchange->next("r=" + nonce + salted + "2000000000")).contains("iterations"));
}

TEST_F(Scram, EscapesTheNameAndMarksADelegationToken) {
  EXPECT_EQ(scram_exchange({.credentials = {"a=b,c", "p"}, .delegation_token = true}, "N")->first(),
            "n,,n=a=3Db=2Cc,r=N,tokenauth=true");
}

TEST(OAuth, MakesAnUnsecuredToken) {
  const UnsecuredToken token{.text_claims = {{"sub", "a\"b"}},
                             .number_claims = {{"n", 5}},
                             .list_claims = {{"scope", {"x", "y"}}}};
  const auto exchange = must(begin(*must(oauth_login(token, {{"pool", "p1"}}))));
  const std::string jwt(exchange->secret());
  EXPECT_EQ(exchange->first(), "n,,\1auth=Bearer " + jwt + "\1pool=p1\1\1");
  EXPECT_TRUE(
      base64_decode(split(jwt, '.').at(1))->ends_with(R"("sub":"a\"b","n":5,"scope":["x","y"]})"));
  EXPECT_EQ(must(exchange->next(R"({"status":"invalid_token"})")), "\1");
  EXPECT_EQ(exchange->next("").error().fault, Fault::Denied);
}

LoopbackServer::Script answer(int status, const std::string& body) {
  return [=](const Caller& caller) {
    caller.send(std::format("HTTP/1.1 {} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
                            status, body.size(), body));
    caller.wait_for_hang_up();
  };
}

std::shared_ptr<const SaslLogin> login_at(const LoopbackServer& server) {
  return must(
      oauth_login(TokenEndpoint{"http://" + server.address().to_string(), {"id", "zq"}}, {}));
}

TEST(OAuth, SharesATokenUntilItIsDue) {
  const LoopbackServer server({answer(200, R"({"access_token":"brief","expires_in":0})"),
                               answer(200, R"({"access_token":"lasting","expires_in":"3600"})")});
  const auto login = login_at(server);
  EXPECT_EQ(must(begin(*login))->secret(), "brief");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] { EXPECT_EQ(must(begin(*login))->secret(), "lasting"); });
  }
}

TEST(OAuth, TellsAnOutageFromARefusal) {
  const LoopbackServer server({answer(503, ""), answer(200, "<html>"),
                               answer(401, R"({"error":"invalid_client","detail":"zq"})")});
  const auto login = login_at(server);
  EXPECT_EQ(begin(*login).error().fault, Fault::Unavailable);
  EXPECT_TRUE(refusal(begin(*login)).contains("no access_token"));
  const Error refused = begin(*login).error();
  EXPECT_EQ(refused.fault, Fault::Denied);
  EXPECT_TRUE(refused.message.contains("HTTP 401, invalid_client"));
  EXPECT_FALSE(refused.message.contains("zq"));
}

TEST(OAuth, ASilentEndpointCanBeCancelled) {
  CancelSignal cancel;
  const LoopbackServer server({[&](const Caller& caller) {
    cancel.fire();
    caller.wait_for_hang_up();
  }});
  EXPECT_EQ(login_at(server)->begin(cancel, 1h).error().fault, Fault::Cancelled);
}

}  // namespace
}  // namespace sluice::net
