#include "proxy/chain/login_watch.h"

#include <gtest/gtest.h>

#include <string>

namespace sluice::proxy {
namespace {

using namespace std::literals;

/// Here a token is its own name.
const TokenReader read_token = [](std::string_view token) -> std::optional<std::string> {
  if (token == "opaque") return std::nullopt;
  return std::string(token);
};

std::string name_of(const LoginWatch& watch) {
  return watch.principal() ? watch.principal()->name : "(none)";
}

std::string bearer(const std::string& pairs, const std::string& header = "n,,") {
  return header + '\1' + pairs + "\1\1";
}

void trade(LoginWatch& watch, Bytes sent, Bytes answer = "", bool accepted = true) {
  watch.sent(sent);
  watch.answered(accepted, answer);
}

/// The name after a login that the broker accepts.
std::string learnt(const std::string& mechanism, Bytes first) {
  LoginWatch watch(read_token);
  watch.begin(mechanism);
  if (mechanism.starts_with("SCRAM")) {
    trade(watch, first, "r=ab,s=c2FsdA==,i=4096");
    trade(watch, "c=biws,r=ab,p=AAAA", "v=AAAA");
  } else {
    trade(watch, first);
  }
  EXPECT_TRUE(watch.decided());
  EXPECT_FALSE(watch.under_way());
  return name_of(watch);
}

TEST(LoginWatch, PlainGivesTheUserUnlessItActsAsAnother) {
  EXPECT_EQ(learnt("PLAIN", "\0alice\0secret"sv), "alice");
  EXPECT_EQ(learnt("PLAIN", "alice\0alice\0secret"sv), "alice");
  for (const Bytes token :
       {"bob\0alice\0secret"sv, "\0\0secret"sv, "\0alice"sv, "\0alice\0a\0b"sv, ""sv}) {
    EXPECT_EQ(learnt("PLAIN", token), "(none)");
  }
}

TEST(LoginWatch, ScramGivesTheUnescapedUser) {
  EXPECT_EQ(learnt("SCRAM-SHA-256", "n,,n=alice,r=a"), "alice");
  EXPECT_EQ(learnt("SCRAM-SHA-512", "n,a=alice,m=x,n=alice,r=a,n=bob"), "alice");
  EXPECT_EQ(learnt("SCRAM-SHA-256", "n,,n=a=2Cb=3D2C,r=a,tokenauth=false"), "a,b=2C");
  for (const Bytes token : {"n,a=bob,n=alice,r=a", "n,,n=a=2,r=a", "n,,n=,r=a", "n,,r=a,n=bob",
                            "n,,m=x,", "n,,n=alice", ""}) {
    EXPECT_EQ(learnt("SCRAM-SHA-256", token), "(none)") << token;
  }
}

TEST(LoginWatch, ADelegationTokenGivesNoName) {
  EXPECT_EQ(learnt("SCRAM-SHA-256", "n,,n=id,r=a,tokenauth=true"), "(none)");
  EXPECT_EQ(learnt("SCRAM-SHA-256", "n,,n=id,r=a,tokenauth=false,tokenauth=TRUE"), "(none)");
}

TEST(LoginWatch, ScramCountsOnlyAfterTheProof) {
  for (const bool accepted : {false, true}) {
    LoginWatch watch(read_token);
    watch.begin("SCRAM-SHA-512");
    trade(watch, "n,,n=alice,r=a", "r=ab,s=c2FsdA==,i=4096");
    EXPECT_TRUE(watch.under_way());
    EXPECT_FALSE(watch.decided());
    EXPECT_EQ(name_of(watch), "(none)");
    trade(watch, "c=biws,r=ab,p=AAAA", accepted ? "e=invalid-proof" : "", accepted);
    EXPECT_TRUE(watch.decided());
    EXPECT_FALSE(watch.under_way());
    EXPECT_EQ(name_of(watch), "(none)");
  }
}

TEST(LoginWatch, BearerGivesTheNameInItsOneToken) {
  EXPECT_EQ(learnt("OAUTHBEARER", bearer("auth=Bearer alice")), "alice");
  EXPECT_EQ(learnt("OAUTHBEARER", bearer("x=auth=Bearer bob\1auth=bEARER   alice", "n,a=alice,")),
            "alice");
  for (const std::string& token :
       {bearer("auth=Bearer bob\1auth=Bearer alice"), bearer("auth=Bearer alice", "n,a=bob,"),
        bearer("auth=Bearer opaque", "n,a=bob,"), bearer("auth=Basic alice"), bearer("auth="),
        bearer("auth=Bearer alice", "n,a=x\1auth=Bearer bob\1,"), "\1"s, ""s}) {
    EXPECT_EQ(learnt("OAUTHBEARER", token), "(none)") << token;
  }
}

TEST(LoginWatch, BearerFailsWithNoErrorCodeAndMayTryAgain) {
  LoginWatch watch(read_token);
  watch.begin("OAUTHBEARER");
  trade(watch, bearer("auth=Bearer bob"), R"({"status":"invalid_token"})");
  EXPECT_EQ(name_of(watch), "(none)");
  EXPECT_TRUE(watch.under_way());
  trade(watch, bearer("auth=Bearer alice"));
  EXPECT_EQ(watch.principal(), (Principal{"alice", "OAUTHBEARER"}));
}

TEST(LoginWatch, ThePrincipalStaysThroughARenewalUntilThatFails) {
  LoginWatch watch(read_token);
  watch.begin("PLAIN");
  trade(watch, "\0alice\0secret"sv);
  watch.begin("PLAIN");
  watch.sent("\0bob\0secret"sv);
  EXPECT_EQ(name_of(watch), "alice");
  watch.answered(false, "");
  EXPECT_EQ(name_of(watch), "(none)");
}

TEST(LoginWatch, ATokenOutsideALoginChangesNothing) {
  LoginWatch watch(read_token);
  trade(watch, "\0bob\0secret"sv);
  EXPECT_FALSE(watch.decided());
  watch.begin("PLAIN");
  trade(watch, "\0alice\0secret"sv);
  trade(watch, "\0bob\0secret"sv);
  trade(watch, "\0bob\0secret"sv, "", false);
  EXPECT_EQ(name_of(watch), "alice");
}

TEST(LoginWatch, AMechanismThatItCannotFollowLeavesNoPrincipal) {
  EXPECT_FALSE(LoginWatch::follows("GSSAPI"));
  EXPECT_EQ(learnt("GSSAPI", "\0alice\0secret"sv), "(none)");
}

}  // namespace
}  // namespace sluice::proxy
