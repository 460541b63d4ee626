#include <gmock/gmock.h>

#include "proxy/policies/built_in.h"
#include "sluice/proxy/test_kit.h"
#include "sluice/wire/messages/metadata.h"

namespace sluice::proxy {
namespace {

TEST(LogFilter, WritesALineForEachRequestAndTakesNoSettings) {
  Registry registry;
  add_built_in_filters(registry);
  EXPECT_FALSE(kit::Listener().add(registry, "log", kit::map({{"limit", 3}})).has_value());

  kit::Listener listener;
  ASSERT_TRUE(listener.add(registry, "log").has_value());
  kit::Session session = listener.connect();
  session.send(wire::MetadataRequest{});
  session.send(wire::MetadataRequest{});
  EXPECT_EQ(session.at_broker(), 2U);
  ASSERT_EQ(session.log().size(), 2U);
  EXPECT_THAT(session.log().front().text, testing::HasSubstr("api=Metadata"));
}

}  // namespace
}  // namespace sluice::proxy
