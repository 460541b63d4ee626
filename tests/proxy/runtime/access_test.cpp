#include "proxy/policies/access.h"

#include <gmock/gmock.h>

#include "base/core/base64.h"
#include "proxy/runtime/listener_filters.h"

namespace sluice::proxy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ListenerAccess, AListedPrincipalHasOnlyItsOwnRoles) {
  const access::Roles roles{{"readers", {{.allow = {access::Permission::Read}}}}};
  const ListenerAccess access(
      {.principals = {{"alice", {"gone"}}, {"bob", {}}}, .default_roles = {"readers"}}, roles);
  const auto reads = [&](const std::optional<Principal>& principal) {
    return access.of(principal).rights.allows(access::Permission::Read, access.place(), "orders");
  };
  EXPECT_THAT(access.of(Principal{"alice"}).roles, ElementsAre("gone"));
  EXPECT_THAT(access.of(Principal{"bob"}).roles, IsEmpty());
  EXPECT_FALSE(reads(Principal{"alice"}));
  EXPECT_TRUE(reads(Principal{"Alice"}));
  EXPECT_TRUE(reads(std::nullopt));
}

std::string jwt(std::string_view claims) { return "e30." + base64_encode(claims) + "."; }

TEST(TokenName, IsTheStringUnderTheClaim) {
  const std::string token = jwt(R"({"inner":{"sub":"x"},"s\u0075b":"zo\u00eb","email":"z@x"})");
  EXPECT_EQ(name_in_token(token, "sub"), "zoë");
  EXPECT_EQ(name_in_token(token + "c2ln", "email"), "z@x");
  EXPECT_EQ(name_in_token(token, "name"), std::nullopt);
}

TEST(TokenName, IsMissingWhereverThereIsDoubt) {
  for (const std::string_view claims :
       {R"({"sub":"a","sub":"b"})", R"({"sub":7})", R"({"sub":""})", R"({"sub":" a"})",
        R"({"sub":["a"]})", R"(["sub"])", R"({"sub":"a")", ""}) {
    EXPECT_EQ(name_in_token(jwt(claims), "sub"), std::nullopt) << claims;
  }
  for (const std::string& token :
       {jwt(R"({"sub":"a"})") + "..", std::string("a.!.c"), std::string()}) {
    EXPECT_EQ(name_in_token(token, "sub"), std::nullopt) << token;
  }
}

}  // namespace
}  // namespace sluice::proxy
