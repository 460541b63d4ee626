#include "access/rights.h"

#include <gmock/gmock.h>

#include "support/expect.h"

namespace sluice::access {
namespace {

using enum Permission;
using Names = std::vector<std::string>;

const ClusterScope live{.cluster = "main", .environment = "production"};
const ClusterScope trial{.cluster = "spare", .environment = "test"};

Rights only(const Grant& grant) { return Rights(std::vector{grant}); }

TEST(Rights, NoPermissionImpliesAnother) {
  for (const Permission held : all_permissions) {
    const Rights rights = only({.allow = {held}});
    for (const Permission asked : all_permissions) {
      EXPECT_EQ(rights.allows(asked, live, "orders"), asked == held);
      EXPECT_EQ(rights.allows_somewhere(asked, live), asked == held);
      EXPECT_EQ(rights.allows_somewhere(asked), asked == held);
      EXPECT_EQ(rights.allows_everywhere(asked), asked == held);
    }
  }
}

TEST(Rights, TheDefaultIsDeny) {
  const Roles roles{{"reader", {{.allow = {Read}}}}};
  for (const Rights& rights : {Rights(), Rights(roles, {}), Rights(roles, Names{"Reader", "gone"})})
    EXPECT_FALSE(rights.allows_somewhere(Read));
}

TEST(Rights, EachListNarrowsAGrant) {
  for (const Grant& grant : {Grant{.allow = {Read}, .environments = {"x", "prod*"}},
                             Grant{.allow = {Read}, .clusters = {"main"}}}) {
    const Rights rights = only(grant);
    EXPECT_TRUE(rights.allows(Read, live, "orders"));
    EXPECT_FALSE(rights.allows(Read, trial, "orders"));
    EXPECT_FALSE(rights.allows_somewhere(Read, {.cluster = "bare"}));
    EXPECT_TRUE(rights.allows_somewhere(Read));
    EXPECT_FALSE(rights.allows_everywhere(Read));
  }
  EXPECT_FALSE(only({.allow = {Read}, .environments = {"test"}, .clusters = {"main"}})
                   .allows_somewhere(Read, live));
}

TEST(Rights, AGlobCoversTheWholeNameInItsCase) {
  const Rights rights = only({.allow = {Read}, .topics = {"orders*", "a.b"}});
  for (const char* topic : {"orders", "orders.eu", "a.b"})
    EXPECT_TRUE(rights.allows(Read, live, topic)) << topic;
  for (const char* topic : {"Orders", "old-orders", "axb", "a.bc", ""})
    EXPECT_FALSE(rights.allows(Read, live, topic)) << topic;
  EXPECT_TRUE(rights.allows_somewhere(Read, live));
  EXPECT_FALSE(rights.allows_everywhere(Read));
}

TEST(Rights, RolesAddUpWithoutMixing) {
  const Roles roles{{"one", {{.allow = {Read}, .clusters = {"main"}, .topics = {"a"}}}},
                    {"two", {{.allow = {Read, Write}, .clusters = {"spare"}, .topics = {"b"}}}}};
  const Rights rights(roles, Names{"one", "two"});
  EXPECT_TRUE(rights.allows(Read, live, "a"));
  EXPECT_TRUE(rights.allows(Write, trial, "b"));
  EXPECT_FALSE(rights.allows(Read, live, "b"));
  EXPECT_FALSE(rights.allows(Write, live, "a"));
}

TEST(Permissions, AreParsedByName) {
  for (const Permission permission : all_permissions)
    EXPECT_EQ(test::must(parse_permission(name_of(permission))), permission);
  EXPECT_THAT(test::refusal(parse_permission("message.read")),
              testing::HasSubstr("did you mean messages.read?"));
  EXPECT_THAT(test::refusal(parse_permission("*")), testing::HasSubstr("audit.read, admin"));
}

}  // namespace
}  // namespace sluice::access
