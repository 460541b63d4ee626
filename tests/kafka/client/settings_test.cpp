#include "kafka/client/settings.h"

#include "kafka/client/properties.h"
#include "net/core/sasl.h"
#include "sluice/format.h"
#include "support/expect.h"

namespace sluice::client {
namespace {

using test::must;
using Map = std::map<std::string, std::string>;

Map parsed(std::string_view text) {
  Map all;
  for (const Property& each : must(parse_properties(text, "f"))) all[each.name] = each.value;
  return all;
}

Result<ConnectionSettings> resolve(std::string_view text) {
  return parse_properties(text, "f").and_then(resolve_settings);
}

std::string jaas(const std::string& mechanism, const std::string& options) {
  return "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=" + mechanism +
         "\nsasl.jaas.config=a.b.Module " + options + "\n";
}

TEST(Properties, ReadsJavaSyntax) {
  EXPECT_EQ(parsed(R"(! comment \
client.id : caf\u00e9 \uD83D\uDE00
  bootstrap.servers a\:1,\
      b\:2
ssl.truststore.password=p\\q\#\\
ssl.key.password=\=x
my.own.setting=7
)"),
            (Map{{"client.id", "café 😀"},
                 {"bootstrap.servers", "a:1,b:2"},
                 {"ssl.truststore.password", R"(p\q#\)"},
                 {"ssl.key.password", "=x"}}));
}

TEST(Properties, LeavesALibrdkafkaPasswordAlone) {
  for (const std::string password : {R"(a\b#c\:)", R"(#\u12\)", R"(=: "x" \\)"}) {
    for (const std::string name : {"sasl.password", "ssl.key.password"}) {
      EXPECT_EQ(parsed(formatted("{}={} \nclient.id=c", name, password)),
                (Map{{name, password}, {"client.id", "c"}}));
    }
  }
}

TEST(Properties, ReadsEachNameOfAMixedFileInItsOwnWay) {
  EXPECT_EQ(parsed("sasl.jaas.config=a \\ \n b\nsasl.password=x\\y"),
            (Map{{"sasl.jaas.config", "a b"}, {"sasl.password", "x\\y"}}));
}

TEST(Settings, ReadsBrokerLists) {
  const auto settings = must(resolve("metadata.broker.list=a, SSL://b:1 [::1]:2,"));
  EXPECT_EQ(settings.librdkafka.at("bootstrap.servers"), "a:9092,b:1,[::1]:2");
  EXPECT_EQ(settings.bootstrap.size(), 3);
  EXPECT_NE(settings.tls, nullptr);
}

TEST(Settings, ReadsEveryJaasSpelling) {
  for (const char* options : {R"(required username="ann" password="p;\\"w";)",
                              R"(REQUIRED /* c */ username = ann password='p;"w' ; // end)",
                              "Optional \\\n  password=\"\\\\160;\\\\42w\" \\\n username='ann';"}) {
    const auto settings = must(resolve(jaas("scram-sha-512", options)));
    EXPECT_EQ(settings.sasl->mechanism(), "SCRAM-SHA-512");
    EXPECT_EQ(settings.librdkafka.at("sasl.username"), "ann");
    EXPECT_EQ(settings.librdkafka.at("sasl.password"), "p;\"w");
  }
}

TEST(Settings, TheLaterOfTwoNamesWins) {
  const std::string java = jaas("PLAIN", "required username=u password=java;");
  const std::string own = "sasl.password=own\n";
  EXPECT_EQ(must(resolve(java + own)).librdkafka.at("sasl.password"), "own");
  EXPECT_EQ(must(resolve(own + java)).librdkafka.at("sasl.password"), "java");
}

TEST(Settings, GivesLibrdkafkaOnlyWhatItTakes) {
  const auto settings = must(resolve(R"(key.deserializer=a.B
partition.assignment.strategy=org.apache.kafka.clients.consumer.RangeAssignor
connections.max.idle.ms=-1
group.id=app
auto.offset.reset=latest
isolation.level=read_uncommitted
ssl.truststore.location=/unused/in/plain/text
client.rack=east
)"));
  EXPECT_EQ(settings.librdkafka, (Map{{"bootstrap.servers", "localhost:9092"},
                                      {"client.id", "sluice"},
                                      {"client.rack", "east"},
                                      {"security.protocol", "plaintext"}}));
  EXPECT_EQ(settings.isolation, Isolation::Uncommitted);
}

TEST(Settings, LeavesToLibrdkafkaWhatOnlyItCanDo) {
  const auto kerberos =
      must(resolve(jaas("GSSAPI", R"(required keyTab="/k" principal="ann@R" serviceName=s;)")));
  EXPECT_TRUE(kerberos.librdkafka_only->contains("GSSAPI"));
  EXPECT_EQ(kerberos.librdkafka.at("sasl.kerberos.keytab"), "/k");
  EXPECT_EQ(kerberos.librdkafka.at("sasl.kerberos.principal"), "ann@R");
  for (const auto& [name, value] : kerberos.librdkafka) must(check_librdkafka_value(name, value));
  EXPECT_TRUE(must(resolve("security.protocol=ssl\nssl.crl.location=/c"))
                  .librdkafka_only->contains("ssl.crl.location"));
}

TEST(Settings, KeepsTheRegistrysUrlsApartFromItsLogin) {
  const auto plain =
      must(resolve("schema.registry.url=HTTPS://a/x/, b:1,\nbasic.auth.user.info=u:p:q")).registry;
  EXPECT_EQ(plain.urls, (std::vector<std::string>{"https://a/x", "http://b:1"}));
  EXPECT_EQ(plain.username + " " + plain.password, "u p:q");
  const auto in_url = must(resolve("schema.registry.url=http://u:p%40/#@a/x")).registry;
  EXPECT_EQ(in_url.urls.at(0) + " " + in_url.password, "http://a/x p@/#");
}

TEST(Settings, TheRegistrysLaterLoginWins) {
  const auto token_of = [](const std::string& text) {
    return must(resolve("schema.registry.url=a\n" + text)).registry.bearer_token;
  };
  EXPECT_EQ(token_of("basic.auth.user.info=u:p\nschema.registry.bearer.auth.token=t"), "t");
  EXPECT_EQ(token_of("bearer.auth.token=t\nbasic.auth.user.info=u:p"), "");
  EXPECT_EQ(token_of("bearer.auth.credentials.source=STATIC_TOKEN\nbearer.auth.token=t\nbasic.auth."
                     "user.info=u:p"),
            "t");
}

TEST(Settings, TakesWhatOtherRegistryClientsAreGiven) {
  const auto settings = must(resolve(R"(
      schema.registry.url=https://a
      schema.registry.max.retries=3
      schema.registry.ssl.protocol=TLS
      schema.registry.ssl.truststore.type=JKS
      schema.registry.proxy.host=p
      schema.registry.proxy.port=8
      bearer.auth.cache.expiry.buffer.seconds=9
      bearer.auth.scope.claim.name=s)"));
  EXPECT_EQ(settings.registry.proxy, "p:8");
  // With no URL, the rest is not in use.
  must(resolve("schema.registry.ssl.ca.location=/none\nbearer.auth.credentials.source=CUSTOM"));
}

TEST(Settings, NamesEachMistakeAndNoSecret) {
  const std::string tls = "security.protocol=SSL\n";
  const std::string registry = "schema.registry.url=https://a\n";
  for (const auto& [text, expected] : Map{
           {"schema.registry.urls=zq", "did you mean schema.registry.url?"},
           {"schema.registry.url=ftp://u:zq@a", "must start with http"},
           {"schema.registry.url=http://u:zq,zq@a", "must be http[s]://"},
           {"schema.registry.url=http://zq:12,zq@a", "%2C"},
           {"schema.registry.url=http://a?token=zq", "must be http[s]://"},
           {"schema.registry.url=http://", "must be http[s]://"},
           {registry + "bearer.auth.tokn=zq", "did you mean bearer.auth.token?"},
           {registry + "schema.registry.ssl.ca.locaton=zq", "ssl.ca.location?"},
           {registry + "schema.registry.ssl.ca.location=/none",
            "schema.registry.ssl.ca.location: "},
           {registry + "basic.auth.credentials.source=SASL_INHERIT", "needs a SASL login"},
           {registry + "bearer.auth.credentials.source=CUSTOM", "must be one of: STATIC_TOKEN"},
           {registry + "bearer.auth.credentials.source=STATIC_TOKEN", "needs bearer.auth.token"},
           {registry + "bearer.auth.issuer.endpoint.url=http://zq", "bearer.auth.client.id"},
           {"\nsasl.pasword=zq",
            "f, line 2: unknown property sasl.pasword; did you mean sasl.pass"},
           {"ssl.truststore.type=JKS\nbootstrap.server=a", "did you mean bootstrap.servers?"},
           {"no.such.thing=zq", "unknown property no.such.thing"},
           {"sasl.password=a\nzq+/==", "f, line 2: this is not NAME=VALUE"},
           {"ssl.truststore.password=\\uzq", "f, line 1: \\u needs four hex digits"},
           {"security.protocol=zq", "must be one of: PLAINTEXT, SSL"},
           {"bootstrap.servers=u:zq@host", "cannot hold a user or password"},
           {"bootstrap.servers=a:1 # zq", "a comment needs a line of its own"},
           {"security.protocol=\"SSL\"", "quotes are read as part of a value"},
           {"bootstrap.servers=", "names no broker"},
           {"fetch.min.bytes=zq", "fetch.min.bytes takes 1 .. "},
           {"security.protocol=SASL_SSL\nsasl.username=u\nsasl.password=zq",
            "needs sasl.mechanism"},
           {jaas("PLAIN", "required password=zq;"), "needs sasl.username"},
           {jaas("PLAIN", "required\n password=\"zq\";"), "line 3: sasl.jaas.config: it must end"},
           {jaas("PLAIN", "required password=\"zq;"), "no closing quote"},
           {jaas("PLAIN", "required password=a zq;"), "an option is written"},
           {jaas("PLAIN", "password=zq;"), "\"required\""},
           {jaas("AWS_MSK_IAM", "required;"), "sasl.mechanism must be one of"},
           {jaas("OAUTHBEARER", "required clientSecret=zq;"), "token.endpoint.url"},
           {tls + "ssl.ca.location=/absent", "ssl.ca.location: cannot read /absent"},
           {tls + "ssl.key.pem=zq", "is not PEM, PKCS#12 or JKS"},
           {tls + "ssl.key.location=-----BEGIN zq", "has no END line"},
           {tls + "ssl.cipher.suites=zq", "cannot use ssl.cipher.suites"},
           {"basic.auth.user.info=zq", "must be USER:PASSWORD"},
       }) {
    const std::string message = test::refusal(resolve(text));
    EXPECT_TRUE(message.contains(expected) && !message.contains("zq")) << message;
  }
}

}  // namespace
}  // namespace sluice::client
