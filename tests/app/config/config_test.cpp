#include "app/config/config.h"

#include "kafka/client/settings.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::config {
namespace {

using test::must;
using test::refusal;

class Config : public testing::Test {
 protected:
  Result<ClusterEntry> read(const std::string& text, const std::optional<std::string>& name = {}) {
    return read_cluster(scratch.write("s.yaml", text), name);
  }

  test::Scratch scratch;
};

TEST_F(Config, ReadsACluster) {
  ::setenv("SLUICE_TEST_SECRET", "p#: w", 1);
  scratch.write("client.properties", "bootstrap.servers=file\nclient.id=file\nclient.rack=east");
  const ClusterEntry cluster = must(read(R"(clusters:
  main:
    bootstrap: [a:1, b:2]
    environment: production
    properties_file: client.properties
    properties: {client.id: "$${env:X}"}
    registry: {url: "http://r", username: app, password: "<${env:SLUICE_TEST_SECRET}>"}
    serdes:
      - {topics: ["m.*", n], value: hex}
      - {topics: ids, key: int64}
masks: [{name: any}]
roles:
server: {listen: here}
proxy: {}
)"));
  const auto settings = must(client::resolve_settings(cluster.properties));
  EXPECT_EQ(cluster.name + " " + cluster.environment, "main production");
  EXPECT_EQ(settings.librdkafka.at("bootstrap.servers"), "a:1,b:2");
  EXPECT_EQ(settings.librdkafka.at("client.rack"), "east");
  EXPECT_EQ(settings.client_id, "${env:X}");
  EXPECT_EQ(settings.registry.password, "<p#: w>");
  ASSERT_EQ(cluster.serdes.size(), 2);
  EXPECT_EQ(cluster.serdes[0].topics, (std::vector<std::string>{"m.*", "n"}));
  EXPECT_EQ(cluster.serdes[0].value.serde, "hex");
  EXPECT_EQ(cluster.serdes[1].key.serde, "int64");
  EXPECT_TRUE(cluster.serdes[1].key.origin.ends_with("s.yaml, line 10"));
}

TEST_F(Config, NeedsOnlyTheChosenClustersSecrets) {
  const std::string text = R"(clusters:
  a: &shared {bootstrap: "${env:SLUICE_TEST_UNSET}", environment: test}
  b: {<<: *shared, bootstrap: b}
)";
  EXPECT_EQ(must(read(text, "b")).environment, "test");
  EXPECT_TRUE(refusal(read(text, "a")).contains("SLUICE_TEST_UNSET, which is not set"));
  EXPECT_TRUE(refusal(read(text)).ends_with("choose one with --cluster: a, b"));
  EXPECT_TRUE(refusal(read(text, "c")).ends_with("no cluster c; it has: a, b"));
}

TEST_F(Config, NamesTheLineOfEachMistakeAndNoSecret) {
  const std::string start = "clusters:\n  main:\n    bootstrap: a\n";
  for (const auto& [text, expected] : std::map<std::string, std::string>{
           {"", "has no clusters"},
           {"zq=1", "line 1: the file must hold"},
           {"clusters:\n  main: {}", "line 2: main needs bootstrap"},
           {"clusters:\n\tmain: {}", "line 2: YAML is indented with spaces"},
           {start + "    environment:\u00A0 x", "line 4: a no-break space"},
           {"clusters: &loop {a: *loop}", "too deep"},
           {start + "mask: []", "line 4: mask is an unknown key; did you mean masks?"},
           {start + "    enviroment: x", "line 4: enviroment is an unknown key; did you mean envi"},
           {start + "    bootstrap: b", "line 4: bootstrap is given twice"},
           {start + "masks: [{a: 1, a: 2}]", "line 4: a is given twice"},
           {start + "    environment:", "line 4: environment has no value"},
           {start + "    environment: {a: b}", "line 4: environment must be one value"},
           {start + "    properties_file: absent", "line 4: cannot read "},
           {start + "    properties: {sasl.password: \"\\zq\"}", "line 4: not valid YAML"},
           {start + "    properties:\n      sasl.password: !zq\n", "line 5: sasl.password starts"},
           {start + "    properties:\n      sasl.password: *zq\n", "line 5: not valid YAML"},
           {start + "    registry: {password:zq}", "line 4: an unknown key has no value"},
           {start + "    registry: {password: a,zq}", "line 4: an unknown key has no value"},
           {start + "    registry: {password: zq}", "line 4: registry needs both"},
           {start + "    serdes: [{value: hex}]", "line 4: serdes needs topics"},
           {start + "---\nmasks: []", "line 5: a second YAML document"},
       }) {
    const std::string message = refusal(read(text));
    const std::string said = message.substr(message.find("s.yaml"));
    EXPECT_TRUE(said.contains(expected) && !said.substr(0, said.find('/')).contains("zq")) << said;
  }
}

}  // namespace
}  // namespace sluice::config
