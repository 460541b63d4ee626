#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "kafka/client/properties.h"

namespace sluice::client {
namespace {

/// The settings of Java's consumer, producer and admin client, and those of its serializers and of
/// Kafka Streams that tend to share their file.
constexpr std::string_view java_names =
    "acks allow.auto.create.topics application.id auto.commit.interval.ms "
    "auto.include.jmx.reporter auto.offset.reset auto.register.schemas batch.size "
    "bootstrap.servers buffer.memory check.crcs client.dns.lookup client.id client.rack "
    "compression.gzip.level compression.lz4.level compression.type compression.zstd.level "
    "config.providers connections.max.idle.ms default.api.timeout.ms delivery.timeout.ms "
    "enable.auto.commit enable.idempotence enable.metrics.push exclude.internal.topics "
    "fetch.max.bytes fetch.max.wait.ms fetch.min.bytes group.id group.instance.id group.protocol "
    "group.remote.assignor heartbeat.interval.ms interceptor.classes isolation.level "
    "key.deserializer key.serializer key.subject.name.strategy linger.ms max.block.ms "
    "max.in.flight.requests.per.connection max.partition.fetch.bytes max.poll.interval.ms "
    "max.poll.records max.request.size metadata.max.age.ms metadata.max.idle.ms "
    "metadata.recovery.rebootstrap.trigger.ms metadata.recovery.strategy metric.reporters "
    "metrics.num.samples metrics.recording.level metrics.sample.window.ms "
    "partition.assignment.strategy partitioner.adaptive.partitioning.enable "
    "partitioner.availability.timeout.ms partitioner.class partitioner.ignore.keys "
    "receive.buffer.bytes reconnect.backoff.max.ms reconnect.backoff.ms request.timeout.ms retries "
    "retry.backoff.max.ms retry.backoff.ms sasl.client.callback.handler.class sasl.jaas.config "
    "sasl.kerberos.kinit.cmd sasl.kerberos.min.time.before.relogin sasl.kerberos.service.name "
    "sasl.kerberos.ticket.renew.jitter sasl.kerberos.ticket.renew.window.factor "
    "sasl.login.callback.handler.class sasl.login.class sasl.login.connect.timeout.ms "
    "sasl.login.read.timeout.ms sasl.login.refresh.buffer.seconds "
    "sasl.login.refresh.min.period.seconds sasl.login.refresh.window.factor "
    "sasl.login.refresh.window.jitter sasl.login.retry.backoff.max.ms sasl.login.retry.backoff.ms "
    "sasl.mechanism sasl.oauthbearer.assertion.algorithm sasl.oauthbearer.assertion.claim.aud "
    "sasl.oauthbearer.assertion.claim.exp.seconds sasl.oauthbearer.assertion.claim.iss "
    "sasl.oauthbearer.assertion.claim.jti.include sasl.oauthbearer.assertion.claim.nbf.seconds "
    "sasl.oauthbearer.assertion.claim.sub sasl.oauthbearer.assertion.file "
    "sasl.oauthbearer.assertion.private.key.file sasl.oauthbearer.assertion.private.key.passphrase "
    "sasl.oauthbearer.assertion.template.file sasl.oauthbearer.client.credentials.client.id "
    "sasl.oauthbearer.client.credentials.client.secret sasl.oauthbearer.clock.skew.seconds "
    "sasl.oauthbearer.expected.audience sasl.oauthbearer.expected.issuer "
    "sasl.oauthbearer.header.urlencode sasl.oauthbearer.jwks.endpoint.refresh.ms "
    "sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms "
    "sasl.oauthbearer.jwks.endpoint.retry.backoff.ms sasl.oauthbearer.jwks.endpoint.url "
    "sasl.oauthbearer.jwt.retriever.class sasl.oauthbearer.jwt.validator.class "
    "sasl.oauthbearer.scope sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name "
    "sasl.oauthbearer.token.endpoint.url security.protocol security.providers send.buffer.bytes "
    "session.timeout.ms share.acknowledgement.mode socket.connection.setup.timeout.max.ms "
    "socket.connection.setup.timeout.ms specific.avro.reader ssl.cipher.suites ssl.client.auth "
    "ssl.enabled.protocols ssl.endpoint.identification.algorithm ssl.engine.factory.class "
    "ssl.key.password ssl.keymanager.algorithm ssl.keystore.certificate.chain ssl.keystore.key "
    "ssl.keystore.location ssl.keystore.password ssl.keystore.type ssl.protocol ssl.provider "
    "ssl.secure.random.implementation ssl.trustmanager.algorithm ssl.truststore.certificates "
    "ssl.truststore.location ssl.truststore.password ssl.truststore.type transaction.timeout.ms "
    "transaction.two.phase.commit.enable transactional.id use.latest.version value.deserializer "
    "value.serializer value.subject.name.strategy";

/// Each of librdkafka's properties, with the values that it takes if it says so.
using Ranges = std::map<std::string, std::string, std::less<>>;

Ranges list_librdkafka_properties() {
  char* text = nullptr;
  std::size_t size = 0;
  FILE* const file = ::open_memstream(&text, &size);
  if (file == nullptr) throw std::bad_alloc();
  rd_kafka_conf_properties_show(file);
  std::fclose(file);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
  Ranges ranges;
  // The rows of a table: name | C/P | range | ...
  for (const std::string_view row : split({text, size}, '\n')) {
    const auto cells = split(row, '|');
    if (cells.size() > 3 && trim(cells[1]).size() == 1) {
      ranges.emplace(trim(cells[0]), trim(cells[2]));
    }
  }
  return ranges;
}

const Ranges& librdkafka_properties() {
  static const Ranges ranges = list_librdkafka_properties();
  return ranges;
}

std::optional<std::string> near_property(std::string_view name) {
  std::vector<std::string> known = {"schema.registry.url", "basic.auth.user.info"};
  for (const auto& entry : librdkafka_properties()) known.push_back(entry.first);
  for (const std::string_view java : split(java_names, ' ')) known.emplace_back(java);
  return near_name(name, known);
}

}  // namespace

bool is_java_property(std::string_view name) {
  static const std::vector<std::string_view> names = split(java_names, ' ');
  return std::ranges::contains(names, name);
}

bool is_librdkafka_property(std::string_view name) {
  constexpr std::string_view topic = "topic.";
  const Ranges& known = librdkafka_properties();
  return known.contains(name) ||
         (name.starts_with(topic) && known.contains(name.substr(topic.size())));
}

bool is_registry_property(std::string_view name) {
  return name.starts_with("schema.registry.") || name.starts_with("bearer.auth.") ||
         name == "basic.auth.user.info" || name == "basic.auth.credentials.source";
}

bool is_known_property(std::string_view name) {
  return is_java_property(name) || is_registry_property(name) || is_librdkafka_property(name);
}

bool resembles_property(std::string_view name) {
  return name.starts_with("ssl.") || name.starts_with("sasl.") || name.starts_with("security.") ||
         near_property(name);
}

std::unexpected<Error> unknown_property(std::string_view name) {
  const auto near = near_property(name);
  const bool looks_like_name =
      name.contains('.') && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz._") == name.npos;
  if (!near && !looks_like_name) {
    return fail(Fault::Invalid, "this is not NAME=VALUE with the name of a Kafka property");
  }
  return fail(Fault::Invalid, "unknown property {}{}", name,
              near ? formatted("; did you mean {}?", *near) : "");
}

Result<> check_librdkafka_value(const std::string& name, const std::string& value) {
  const std::unique_ptr<rd_kafka_conf_t, decltype(&rd_kafka_conf_destroy)> conf(
      rd_kafka_conf_new(), &rd_kafka_conf_destroy);
  std::string reason(512, '\0');
  if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), reason.data(), reason.size()) ==
      RD_KAFKA_CONF_OK) {
    return {};
  }
  const auto range = librdkafka_properties().find(name);
  if (range == librdkafka_properties().end() || range->second.empty()) {
    return fail(Fault::Invalid, "librdkafka does not take this value of {}", name);
  }
  return fail(Fault::Invalid, "{} takes {}", name, range->second);
}

}  // namespace sluice::client
