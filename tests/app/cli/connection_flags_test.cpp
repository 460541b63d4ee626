#include "app/cli/connection_flags.h"

#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::cli {
namespace {

TEST(ConnectionFlags, EachSourceOfBrokersBeatsTheOneBefore) {
  const test::Scratch scratch;
  ConnectionFlags flags;
  const auto broker = [&] { return test::must(flags.resolve()).settings.bootstrap.at(0); };
  ::unsetenv("SLUICE_BROKERS");
  EXPECT_EQ(broker().to_string(), "localhost:9092");
  ::setenv("SLUICE_BROKERS", "variable", 1);
  EXPECT_EQ(broker().host, "variable");
  flags.config = scratch.write("s.yaml", "clusters: {main: {bootstrap: config}}");
  EXPECT_EQ(broker().host, "config");
  flags.properties_files = {scratch.write("p", "bootstrap.servers=file")};
  EXPECT_EQ(broker().host, "file");
  flags.properties = {"metadata.broker.list=property"};
  EXPECT_EQ(broker().host, "property");
  flags.brokers = "flag";
  EXPECT_EQ(broker().host, "flag");
}

TEST(ConnectionFlags, RefusesWhatIsIncomplete) {
  EXPECT_EQ(test::refusal(ConnectionFlags{.cluster = "a"}.resolve()),
            "--cluster needs --config FILE");
  EXPECT_EQ(test::refusal(ConnectionFlags{.properties = {"a-password"}}.resolve()),
            "-X takes NAME=VALUE");
}

}  // namespace
}  // namespace sluice::cli
