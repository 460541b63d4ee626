#include "app/config/config.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::config {
namespace {

using namespace std::chrono_literals;
using access::Permission;
using test::must;
using test::refusal;
using Texts = std::vector<std::string>;

/// Three lines.
constexpr std::string_view clusters = R"(clusters:
  main: {bootstrap: a, environment: production}
  lab: {bootstrap: b, environment: test}
)";

class Settings : public testing::Test {
 protected:
  Result<server::ServerSettings> read(const std::string& rest) {
    return read_settings(scratch.write("s.yaml", std::string(clusters) + rest));
  }

  /// Each text stands between `before` and `after`, on line 5.
  void expect_refusals(const std::string& before, const std::string& after,
                       const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [text, expected] : cases) {
      const std::string message = refusal(read(formatted("{}{}{}", before, text, after)));
      const std::string said = message.substr(std::min(message.find("s.yaml"), message.size()));
      EXPECT_TRUE(said.starts_with("s.yaml, line 5: ") && said.contains(expected) &&
                  !said.substr(0, said.find('/')).contains("zq"))
          << text << " gave " << message;
    }
  }

  test::Scratch scratch;
};

TEST_F(Settings, HasDefaults) {
  const auto settings = must(read("masks:\nroles:\nserver:\nproxy: {}"));
  EXPECT_EQ(settings.listen.to_string(), "127.0.0.1:8080");
  EXPECT_EQ(settings.data_dir, scratch.path("sluice-data"));
  EXPECT_EQ(settings.limits.usual.max_scan, std::nullopt);
  EXPECT_EQ(settings.limits.allow_up_to.max_time, std::nullopt);
  ASSERT_EQ(settings.clusters.size(), 2);
  EXPECT_EQ(settings.clusters[1].place.environment, "test");
}

TEST_F(Settings, APropertysErrorNamesOneLineOfTheFile) {
  const auto said = [&](const std::string& rest) {
    return refusal(read("  third:\n    bootstrap: c\n    " + rest));
  };
  const std::string at = formatted("{}, line ", std::string(scratch.path("s.yaml")));
  for (const char* property : {"isolation.level: x", "no.such.name: x", "fetch.min.bytes: x",
                               "security.protocol: ssl, ssl.ca.location: absent"}) {
    const std::string message = said(formatted("properties: {{{}}}", property));
    EXPECT_TRUE(message.starts_with(at + "6: ")) << message;
  }
  // These errors have no line of this file, so they get the cluster's.
  const std::string other = scratch.write("c.properties", "isolation.level=x");
  EXPECT_TRUE(said("properties_file: c.properties").starts_with(at + "4: " + other));
  EXPECT_TRUE(said("properties: {security.protocol: sasl_plaintext, sasl.mechanism: PLAIN}")
                  .starts_with(at + "4: SASL PLAIN needs"));
}

TEST_F(Settings, ReadsTheServer) {
  ::setenv("SLUICE_TEST_READS", "7", 1);
  const auto settings = must(read(R"(roles: {guest: []}
server:
  listen: "[::1]:0"
  data_dir: state
  public_url: HTTPS://Sluice.example.org:443/
  audit: {cluster: lab, topic: trail}
  sign_in:
    session_life: 1h
    proxy: {header: X-User, from: 10.0.0.0/8, default_roles: [guest]}
  limits:
    max_scan: none
    allow_up_to: {max_scan: none, max_time: 5s}
    reads: ${env:SLUICE_TEST_READS}
    reads_per_user: 2
    memory: 64MiB
    max_record_body: 1kB
    max_upload: 2kB
    request_timeout: 500ms
)"));
  EXPECT_EQ(settings.listen.to_string(), "[::1]:0");
  EXPECT_EQ(settings.data_dir, scratch.path("state"));
  EXPECT_EQ(settings.public_url, "https://sluice.example.org");
  EXPECT_EQ(settings.audit_copy, (server::AuditCopy{"lab", "trail"}));
  EXPECT_EQ(settings.sign_in.session_life, 1h);
  const auto proxy = settings.sign_in.proxy.value_or(server::TrustedProxy());
  EXPECT_EQ(proxy.header, "x-user");
  EXPECT_TRUE(proxy.from.at(0).holds("10.1.2.3"));
  EXPECT_EQ(proxy.default_roles, Texts{"guest"});
  const server::ServerLimits& limits = settings.limits;
  EXPECT_EQ(limits.usual.max_scan, std::nullopt);
  EXPECT_EQ(limits.usual.max_time, 5s) << "a default that is not given follows its cap";
  EXPECT_EQ(std::tuple(limits.reads, limits.reads_per_user, limits.memory, limits.max_record_body,
                       limits.max_upload, limits.request_timeout),
            std::tuple(7U, 2U, 64 * mib, 1000U, 2000U, 500ms));
}

TEST_F(Settings, AnUploadAlwaysFitsTheDisk) {
  const auto sizes = [&](std::string_view given) {
    const auto limits = must(read(formatted("server: {{limits: {{{}}}}}", given))).limits;
    return std::pair(limits.max_upload / mib, limits.disk / mib);
  };
  EXPECT_EQ(sizes("reads: 1"), std::pair(1024UL, 4096UL));
  EXPECT_EQ(sizes("max_upload: 8GiB"), std::pair(8192UL, 8192UL));
  EXPECT_EQ(sizes("disk: 8MiB"), std::pair(8UL, 8UL));
  EXPECT_THAT(refusal(read("server: {limits: {disk: 1MiB, max_upload: 2MiB}}")),
              testing::HasSubstr("is above disk"));
}

TEST_F(Settings, ReadsMasksAndRoles) {
  const auto settings = must(read(R"(masks:
  - {name: a, topics: "orders*", clusters: "m*", key: "true", value: [$.a, "$..b"], headers: Auth}
  - {name: b, topics: [x, "y[0-9]"], key: False, value: $.c, with: hash, hash_key: 0123456789abcdef}
roles:
  support: [{allow: messages.read, environment: production, topics: ["orders*"]}]
)"));
  ASSERT_EQ(settings.masks.size(), 2);
  EXPECT_EQ(settings.masks[0]->spec, (mask::MaskSpec{.name = "a",
                                                     .topics = {"orders*"},
                                                     .clusters = {"m*"},
                                                     .key = {.whole = true},
                                                     .value = {.paths = {"$.a", "$..b"}},
                                                     .headers = {"Auth"}}));
  EXPECT_FALSE(settings.masks[1]->key.any());
  EXPECT_EQ(settings.masks[1]->spec.hash_key, "0123456789abcdef");
  const access::Rights rights(settings.roles, Texts{"support"});
  EXPECT_TRUE(rights.allows(Permission::Read, settings.clusters[0].place, "orders.eu"));
  EXPECT_FALSE(rights.allows(Permission::Read, settings.clusters[0].place, "payments"));
  EXPECT_FALSE(rights.allows(Permission::Read, settings.clusters[1].place, "orders"));
}

TEST_F(Settings, ReadsAllowLists) {
  const auto settings = must(read(R"(masks:
  - {name: a, topics: t, except: [$.a, $.b], key: {except: $.c}, headers: {except: [hop]}}
  - {name: b, topics: t, value: {except: [$.a, $.b]}}
  - {name: c, topics: t, value: true, except: [$.a, $.b]}
)"));
  for (const mask::MaskPtr& mask : settings.masks)
    EXPECT_EQ(mask->spec.value, (mask::MaskSpec::Part{.except = {"$.a", "$.b"}}));
  EXPECT_EQ(settings.masks[0]->spec.key.except, Texts{"$.c"});
  EXPECT_EQ(settings.masks[0]->spec.headers_except, Texts{"hop"});
}

TEST_F(Settings, NoTypoSwitchesAMaskOff) {
  ::setenv("SLUICE_TEST_EMPTY", "", 1);
  expect_refusals(
      "masks:\n  - {name: m, topics: t, ", "}",
      {{"valeu: true", "did you mean value?"},
       {"value: true, cluster: main", "did you mean clusters?"},
       {"value: yes", "write true, false, or paths"},
       {"key: true, value: no", "write true, false, or paths"},
       {"value: [true]", "write true, false, or paths"},
       {"value: customer.email", "paths that start with $"},
       {"value: '$.a, $.b'", "value is wrong"},
       {"value: '$.a,$.b'", "value is wrong"},
       {"value: '$.a $.b'", "value is wrong"},
       {"value: '$[?(@.zq)]'", "takes only names"},
       {"key: true, value: ", "value has no value"},
       {"key: true, value: []", "value is an empty list"},
       {"key: true, value: '${env:SLUICE_TEST_EMPTY}'", "value is empty"},
       {"except: []", "except is an empty list"},
       {"except: id", "paths that start with $"},
       {"except: $", "would leave nothing hidden"},
       {"except: $.a, value: $.b", "takes no paths beside it"},
       {"value: {excpet: $.a}", "did you mean except?"},
       {"value: {}", "needs except"},
       {"headers: {except: 'x-*'}", "by its whole name"},
       {"value: false", "needs a key, a value or headers"},
       {"value: true, clusters: []", "clusters is an empty list"},
       {"value: true, clusters: [main, lav]", "no cluster; did you mean lab?"},
       {"headers: true", "by its whole name"},
       {"headers: 'x-*'", "by its whole name"},
       {"headers: 'a, b'", "by its whole name"},
       {"value: true, with: redcat", "expected redact"},
       {"value: true, with: hash", "hash_key"},
       {"value: true, hash_key: zqzqzqzqzqzqzqzqzq", "hash_key"},
       {"value: true, with: hash, hash_key: zq", "at least 16"},
       {"value: true, with: hash, hash_key: '${SLUICE_MASK_HASH_KEY}'", "${env:NAME}"}});
  expect_refusals("masks:\n  - {name: m, value: true", "}",
                  {{"", "needs a name and topics"},
                   {", topics: []", "empty list"},
                   {", topics: ''", "topics is empty"},
                   {", topics: 'a, b'", "no topic can have such a name"},
                   {", topics: '^orders.*$'", "no topic can have such a name"},
                   {", topics: 'orders[0-9'", "no topic can have such a name"}});
  expect_refusals("", "",
                  {{"masks: [{name: m, topics: a, key: true},\n {name: m, topics: b, key: true}]",
                    "name is that of an earlier mask"},
                   {"\nmasks: {name: m, topics: a, key: true}", "must be a list"},
                   {"\nproxy: {masks: []}", "masks is an unknown key"},
                   {"\n  a/b: {bootstrap: c}", "cannot go in a URL"},
                   {"\n  ..: {bootstrap: c}", "cannot go in a URL"},
                   {"\n  c: {bootstrap: 'c:zq'}", "port"}});
}

TEST_F(Settings, NoTypoWidensAGrant) {
  expect_refusals("roles:\n  r: [{allow: [messages.read], ", "}]",
                  {{"topic: a", "did you mean topics?"},
                   {"clusters: main", "did you mean cluster?"},
                   {"topics: []", "empty list"},
                   {"topics: ", "has no value"},
                   {"cluster: ''", "is empty"},
                   {"environment: ~", "has no value"},
                   {"environment: prod", "no environment; the file has production, test"},
                   {"cluster: mian", "did you mean main?"},
                   {"cluster: main, environment: test", "not in the environment"}});
  expect_refusals("roles:\n  r: ", "",
                  {{"[{allow: [messages.read]}, {topics: a}]", "needs allow"},
                   {"[{allow: []}]", "empty list"},
                   {"[{allow: message.read}]", "did you mean messages.read?"},
                   {"[{allow: [messages.read, admin], topics: a}]", "narrows admin"},
                   {"[messages.read]", "must hold"},
                   {"{allow: admin}", "must be a list of grants"}});
}

TEST_F(Settings, RefusesAMistakenServer) {
  expect_refusals(
      "server:\n  ", "",
      {{"listen: 8080", "a port needs its host"},
       {"listen: ':8080'", "a port needs its host"},
       {"listen: a:70000", "a port is a number"},
       {"datadir: x", "did you mean data_dir?"},
       {"data_dir: ~/x", "${env:HOME}"},
       {"public_url: a.org", "expected https://HOST"},
       {"public_url: https://a.org/sluice", "with no path"},
       {"tls:", "tls needs certificate"},
       {"tls: {certificate: absent, key: absent}", "absent"},
       {"audit: {topic: t}", "audit needs cluster"},
       {"audit: {cluster: mian, topic: t}", "did you mean main?"},
       {"audit: {cluster: main, topic: 't*'}", "only letters"},
       {"sign_in: {session_life: 0}", "above 0"},
       {"sign_in: {proxy: {header: x}}", "proxy needs from"},
       {"sign_in: {proxy: {header: x, from: []}}", "empty list"},
       {"sign_in: {proxy: {header: x, from: gateway}}", "from is wrong"},
       {"sign_in: {proxy: {header: 'x:', from: 10.0.0.1}}", "a header's name"},
       {"sign_in: {proxy: {header: x, from: 10.0.0.1, default_roles: r}}", "no such role"},
       {"limits: {max_scan: 0}", "a whole number from 1, or none"},
       {"limits: {max_scan: 9, allow_up_to: {max_scan: 8}}", "max_scan is above allow_up_to"},
       {"limits: {max_time: none, allow_up_to: {max_time: 1h}}", "max_time is above"},
       {"limits: {allow_up_to: 5}", "must hold"},
       {"limits: {reads: -1}", "a whole number"},
       {"limits: {memory: 512}", "at least 1MiB"}});
}

TEST_F(Settings, EachCommandNeedsOnlyItsOwnVariables) {
  const std::string access = scratch.write("a.yaml", R"(
clusters: {main: {bootstrap: "${env:SLUICE_TEST_UNSET}", properties_file: absent}}
masks: [{name: m, topics: t, value: true, with: hash, hash_key: "${env:SLUICE_TEST_UNSET}"}]
roles: {r: [{allow: admin}]}
server: {data_dir: /state, listen: "${env:SLUICE_TEST_UNSET}"}
)");
  EXPECT_EQ(must(read_access(access)).data_dir, "/state");
  EXPECT_TRUE(must(read_access(access)).roles.contains("r"));
  EXPECT_FALSE(read_settings(access));

  const std::string reading = scratch.write(
      "r.yaml", "clusters: {a: {bootstrap: a}}\nserver: {data_dir: '${env:SLUICE_TEST_UNSET}'}");
  EXPECT_EQ(must(read_cluster(reading, {})).name, "a");
  EXPECT_TRUE(refusal(read_access(reading)).contains("line 2: data_dir needs the environment"));
}

}  // namespace
}  // namespace sluice::config
