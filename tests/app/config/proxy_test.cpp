#include "app/config/proxy.h"

#include <cstdlib>

#include "app/config/check.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::config {
namespace {

using namespace std::chrono_literals;
using test::must;
using test::refusal;
using Ids = std::vector<std::int32_t>;
using Texts = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

/// Two lines.
constexpr std::string_view top = R"(clusters: {main: {bootstrap: a, environment: production}}
roles: {reader: [{allow: messages.read}], guest: []}
)";

class ProxySection : public testing::Test {
 protected:
  std::string file(const std::string& text) { return scratch.write("p.yaml", text); }

  Result<proxy::ProxySettings> read(const std::string& rest) {
    return read_proxy_settings(file(std::string(top) + rest));
  }

  proxy::ListenerSettings listener(const std::string& keys) {
    return must(read("proxy: {listeners: [{name: a, listen: 'h:9000', " + keys + "}]}"))
        .listeners.at(0);
  }

  Result<proxy::ProxySettings> read_with_properties(const std::string& properties) {
    return read_proxy_settings(file("clusters:\n  main: {bootstrap: a, properties: {" + properties +
                                    "}}\nproxy: {listeners: [{name: a, listen: 'h:9000'}]}"));
  }

  /// Each text stands between `before` and `after`, on line 4. None may repeat the value "zq".
  void expect_refusals(const std::string& before, const std::string& after, const Cases& cases) {
    for (const auto& [text, expected] : cases) {
      const std::string message = refusal(read(formatted("{}\n  {}{}", before, text, after)));
      const std::string said = message.substr(std::min(message.find("p.yaml"), message.size()));
      EXPECT_TRUE(said.starts_with("p.yaml, line 4: ") && said.contains(expected) &&
                  !said.substr(0, said.find('/')).contains("zq"))
          << text << " gave " << message;
    }
  }

  test::Scratch scratch;
};

TEST_F(ProxySection, HasDefaults) {
  const auto settings = must(read("proxy: {listeners: [{name: a, listen: '[::1]:0'}]}"));
  EXPECT_EQ(settings.metrics, std::nullopt);
  EXPECT_EQ(settings.threads, 0);
  EXPECT_EQ(settings.limits, proxy::ProxyLimits());
  EXPECT_EQ(settings.directory + "/p.yaml", scratch.path("p.yaml"));
  const proxy::ListenerSettings& only = settings.listeners.at(0);
  EXPECT_EQ(only.cluster.place.cluster + " " + only.cluster.place.environment, "main production");
  EXPECT_EQ(only.listen.to_string(), "[::1]:0");
  EXPECT_EQ(only.advertise, net::Address());
  EXPECT_EQ(only.node_ids, (Ids{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_FALSE(only.tls || only.shared_identity || only.cluster.wants_sasl);
}

TEST_F(ProxySection, TakesEveryKey) {
  const auto settings = must(read(R"(masks: [{name: m, topics: t, key: true}]
proxy:
  metrics: 0.0.0.0:9190
  plugins: [lib/one.so, /two.so]
  threads: 3
  limits: {max_frame: 1MiB, max_connections: 7, filter_timeout: 1s, stall_timeout: 2s,
           connect_timeout: 3s, drain_timeout: 0}
  listeners:
    - name: a
      cluster: main
      listen: 0.0.0.0:9191
      node_ids: [101, 1-3, "7 - 8, 5"]
      advertise: front.example.org:443
      upstream_identity: shared
      principals: {"CN=alice, O=shop": [reader, guest], bob: reader, eve: []}
      default_roles: guest
      principal_claim: email
)"));
  EXPECT_EQ(settings.metrics, (net::Address{"0.0.0.0", 9190}));
  EXPECT_EQ(settings.plugins, (Texts{scratch.path("lib/one.so"), "/two.so"}));
  EXPECT_EQ(std::tuple(settings.threads, settings.roles.size(), settings.masks.size()),
            std::tuple(3U, 2U, 1U));
  EXPECT_EQ(settings.limits, (proxy::ProxyLimits{mib, 7, 1s, 2s, 3s, 0s}));
  const proxy::ListenerSettings& only = settings.listeners.at(0);
  EXPECT_EQ(only.node_ids, (Ids{101, 1, 2, 3, 7, 8, 5}));
  EXPECT_EQ(only.advertise.to_string(), "front.example.org:443");
  EXPECT_TRUE(only.shared_identity);
  EXPECT_EQ(only.principals,
            (std::map<std::string, Texts>{
                {"CN=alice, O=shop", {"reader", "guest"}}, {"bob", {"reader"}}, {"eve", {}}}));
  EXPECT_EQ(only.default_roles, Texts{"guest"});
  EXPECT_EQ(only.principal_claim, "email");
}

TEST_F(ProxySection, ReadsAnAdvertisedAddress) {
  for (const auto& [text, expected] : Cases{{"front", "front:0"},
                                            {"b{node}.front", "b{node}.front:0"},
                                            {"{node}.front:443", "{node}.front:443"},
                                            {"[::1]:9", "[::1]:9"},
                                            {"::1", "[::1]:0"}}) {
    EXPECT_EQ(must(parse_advertise(text)).to_string(), expected);
  }
  for (const auto* text :
       {"a:9{node}", "{node}{node}", "[{node}]", "{id}.a", "9192", "::", "a:0"}) {
    EXPECT_FALSE(parse_advertise(text)) << text;
  }
}

TEST_F(ProxySection, NamesFiltersAndFillsInTheirSettings) {
  ::setenv("SLUICE_TEST_TOPIC", "orders", 1);
  const auto filters = listener(R"(filters: [{type: log}, {type: log}, {type: stamp, name: log-2},
      {type: view, topics: ["${env:SLUICE_TEST_TOPIC}"], more: {text: "$${env:X}", none: }}])")
                           .filters;
  Texts names;
  for (const auto& filter : filters) names.push_back(filter.type + "=" + filter.name);
  ASSERT_EQ(names, (Texts{"log=log", "log=log-3", "stamp=log-2", "view=view"}));
  EXPECT_TRUE(filters[2].settings.children.empty());
  const Setting& view = filters[3].settings;
  EXPECT_EQ(view.find("topics")->children.at(0).scalar, "orders");
  EXPECT_EQ(view.find("more")->find("text")->scalar, "${env:X}");
  EXPECT_TRUE(refusal(view.need("where")).ends_with("line 4: view needs where"));
}

TEST_F(ProxySection, RefusesMistakesInAListener) {
  expect_refusals("proxy: {listeners: [{name: a, listen: 'h:9000',", "}]}",
                  {{"node_id: 1", "did you mean node_ids?"},
                   {"node_ids: []", "empty list"},
                   {"node_ids: [3-1]", "rising ranges"},
                   {"node_ids: [-1]", "rising ranges"},
                   {"node_ids: [1-2-3]", "rising ranges"},
                   {"node_ids: [zq]", "rising ranges"},
                   {"node_ids: [2147483648]", "rising ranges"},
                   {"node_ids: [0-2147483647]", "there are not so many"},
                   {"node_ids: [1-5, 0-3]", "id 1 is given twice"},
                   {"cluster: mian", "no such cluster; did you mean main?"},
                   {"advertise: 'b{node}.front'", "needs tls"},
                   {"advertise: 0.0.0.0", "wildcard"},
                   {"advertise: 'b{node}.front', tls: {}, node_ids: 1", "node_ids is not needed"},
                   {"tls: {key: k}", "tls needs certificate"},
                   {"tls: {certificate: absent, key: absent}", scratch.path("absent")},
                   {"tls: {clientca: c}", "did you mean client_ca?"},
                   {"upstream_identity: zq", "write shared"},
                   {"default_roles: raeder", "no such role; did you mean reader?"},
                   {"principals: {alice: [zq]}", "no such role"},
                   {"principals: {alice: }", "alice has no value"},
                   {"principals: [alice]", "must hold"},
                   {"filters: {type: log}", "must be a list"},
                   {"filters: [log]", "needs a type"},
                   {"filters: [{type: log, name: 'zq zq'}]", "only letters"},
                   {"filters: [{type: a, name: n}, {type: b, name: n}]", "an earlier filter"},
                   {"filters: [{type: a, k: ['${env:SLUICE_TEST_UNSET}']}]", "is not set"}});
}

TEST_F(ProxySection, RefusesMistakesAroundTheListeners) {
  expect_refusals("proxy: {listeners: [{name: a, listen: 'h:9000'}],", "}",
                  {{"metric: 'h:1'", "did you mean metrics?"},
                   {"metrics: 9190", "expected HOST:PORT"},
                   {"metrics: zq", "expected HOST:PORT"},
                   {"threads: 0", "from 1 to 1024"},
                   {"threads: 1025", "from 1 to 1024"},
                   {"plugins: {a: b}", "must be one value"},
                   {"limits: {max_frame: 2GiB}", "below 2GiB"},
                   {"limits: {max_connections: 0}", "from 1"},
                   {"limits: {filter_timeout: 0}", "above 0"},
                   {"limits: {drain_timout: 1s}", "did you mean drain_timeout?"}});
  expect_refusals("proxy:", "",
                  {{"listeners: []", "empty list"},
                   {"listeners: {name: a}", "must be a list"},
                   {"listeners: [{name: a}]", "needs a name and listen"}});
  EXPECT_TRUE(refusal(read("proxy: {}")).ends_with("has no proxy section with listeners"));
}

TEST_F(ProxySection, KeepsPortsApart) {
  const std::string first = "proxy: {metrics: 'h:8000', listeners: [{name: a, listen: 'h:9000'},";
  expect_refusals(
      first, "]}",
      {{"{name: a, listen: 'h:7000'}", "an earlier listener"},
       {"{name: b, listen: 'h:9010'}", "9010 to 9020, but listener a has ports 9000 to 9010"},
       {"{name: b, listen: '0.0.0.0:8999', node_ids: 5}", "but listener a has"},
       {"{name: b, listen: 'h:7990'}", "but metrics has port 8000"},
       {"{name: b, listen: 'h:65526'}", "65526 to 65536, but ports end at 65535"},
       {"{name: b, listen: 'h:7000', advertise: 'f:65530'}", "ports end at 65535"}});
  for (const auto* listen : {"h:9011", "h:8989", "other:9000", "h:65525", "h:0"}) {
    EXPECT_TRUE(read(formatted("{} {{name: b, listen: '{}'}}]}}", first, listen))) << listen;
  }
}

TEST_F(ProxySection, EachCommandReadsOnlyItsOwnPart) {
  const std::string clusters = R"(clusters:
  main: {bootstrap: a}
  lab: {properties_file: absent, environment: "${env:SLUICE_TEST_UNSET}"}
roles: {tester: [{allow: messages.read, environment: test}]}
masks: [{name: m, topics: t, key: true, clusters: lab}]
server: {listen: "${env:SLUICE_TEST_UNSET}"}
)";
  const std::string listeners = "proxy: {listeners: [{name: a, listen: 'h:1'";
  EXPECT_EQ(
      must(read_proxy_settings(file(clusters + listeners + ", cluster: main}]}"))).masks.size(), 1);
  EXPECT_TRUE(refusal(read_proxy_settings(file(clusters + listeners + "}]}")))
                  .contains("line 7: listeners needs cluster"));

  const auto serve = [&](const std::string& rest) {
    return read_settings(file(std::string(top) + rest));
  };
  EXPECT_TRUE(serve("proxy: {plugins: absent, listeners: [{name: a, listen: '${env:UNSET}'}]}"));
  EXPECT_TRUE(refusal(serve(listeners + ", rules: []}]}")).contains("rules is an unknown key"));
  EXPECT_TRUE(refusal(serve("server:\n  sign_in:\nproxy: {header: x, from: 10.0.0.1}"))
                  .contains("line 5: proxy is for the Kafka proxy; a reverse proxy goes under"));
}

TEST_F(ProxySection, ASaslClusterNeedsNoLogin) {
  for (const std::string login : {"", ", sasl.mechanism: PLAIN", ", sasl.mechanism: OAUTHBEARER",
                                  ", sasl.mechanism: GSSAPI, sasl.kerberos.principal: p"}) {
    for (const std::string protocol : {"SASL_SSL", "SASL_PLAINTEXT"}) {
      const auto settings =
          must(read_with_properties(formatted("security.protocol: {}{}", protocol, login)));
      const proxy::UpstreamSettings& cluster = settings.listeners.at(0).cluster;
      EXPECT_TRUE(cluster.wants_sasl && !cluster.connection.sasl &&
                  !cluster.connection.librdkafka_only)
          << protocol << login;
      EXPECT_EQ(cluster.connection.tls != nullptr, protocol == "SASL_SSL");
    }
  }
  const std::string plain = "security.protocol: SASL_SSL, sasl.mechanism: PLAIN, sasl.username: u";
  const auto settings = must(read_with_properties(plain + ", sasl.password: p"));
  EXPECT_TRUE(settings.listeners.at(0).cluster.connection.sasl);
  EXPECT_TRUE(refusal(read_with_properties(plain)).contains("line 2: SASL PLAIN needs"));
  EXPECT_TRUE(
      refusal(read_with_properties("security.protocol: SASL_SSL, ssl.crl.location: c"))
          .contains("line 2: the proxy cannot reach this cluster: only librdkafka applies"));
}

TEST_F(ProxySection, CheckCoversFiltersAndAFileForTheProxyAlone) {
  const auto check = [&](const std::string& filter, const std::string& rest) {
    return check_file(
        file("clusters: {main: {bootstrap: 'SASL_SSL://a', properties: {sasl.mechanism: PLAIN}}}\n"
             "proxy: {listeners: [{name: a, listen: '127.0.0.1:0', filters: [" +
             filter + "]}]}\n" + rest),
        NetworkUse::Skip);
  };
  EXPECT_TRUE(must(check("{type: log}", "")).empty());
  EXPECT_TRUE(refusal(check("{type: lgo}", "")).contains("line 2"));
  EXPECT_TRUE(refusal(check("{type: log, level: 3}", "")).contains("line 2: level"));
  EXPECT_TRUE(refusal(check("{type: log}", "server: {}")).contains("SASL PLAIN needs"));
}

}  // namespace
}  // namespace sluice::config
