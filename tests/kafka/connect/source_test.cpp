#include "kafka/connect/open.h"

#include "support/expect.h"
#include "support/loopback.h"

namespace sluice::client {
namespace {

using test::must;

class OpenSource : public testing::Test {
 protected:
  const test::LoopbackServer refusing{std::vector<test::LoopbackServer::Script>()};
  ConnectionSettings settings = must(resolve_settings(
      std::vector<Property>{{"bootstrap.servers", refusing.address().to_string()}}));
};

TEST_F(OpenSource, AutoReadsDirectlyAndFallsBackOnce) {
  const auto source = must(open_source(settings));
  EXPECT_EQ(source->name(), "direct");
  EXPECT_TRUE(must(source->fall_back()));
  EXPECT_EQ(source->name(), "librdkafka");
  EXPECT_FALSE(must(source->fall_back()));
}

TEST_F(OpenSource, AChosenFetcherNeverFallsBack) {
  for (const auto& [choice, name] : {std::pair(FetcherChoice::Direct, "direct"),
                                     std::pair(FetcherChoice::Librdkafka, "librdkafka")}) {
    const auto source = must(open_source(settings, choice));
    EXPECT_FALSE(must(source->fall_back()));
    EXPECT_EQ(source->name(), name);
  }
}

TEST_F(OpenSource, LeavesToLibrdkafkaWhatOnlyItCanDo) {
  settings.librdkafka_only = "only librdkafka can";
  EXPECT_EQ(must(open_source(settings))->name(), "librdkafka");
  EXPECT_EQ(test::refusal(open_source(settings, FetcherChoice::Direct)), "only librdkafka can");
}

}  // namespace
}  // namespace sluice::client
