#include "kafka/client/settings.h"

#include <algorithm>
#include <array>

#include "base/core/strings.h"
#include "kafka/client/properties.h"
#include "kafka/client/settings_parts.h"

namespace sluice::client {
namespace {

constexpr std::uint16_t default_port = 9092;

/// Fills the addresses in, and gives the security protocol that "SSL://" or the like names.
Result<std::string> resolve_bootstrap(PropertyTable& table, ConnectionSettings& settings) {
  const Property brokers = table.take({"bootstrap.servers", "metadata.broker.list"})
                               .value_or(Property{.value = "localhost"});
  std::string list = brokers.value;
  std::ranges::replace_if(list, [](unsigned char c) { return c <= ' '; }, ',');
  std::string protocol = "plaintext";
  std::vector<std::string> addresses;
  for (std::string_view piece : split(list, ',')) {
    if (const std::size_t end = piece.find("://"); end != std::string_view::npos) {
      const std::string scheme = ascii_lower(piece.substr(0, end));
      if (scheme == "ssl" || scheme == "sasl_ssl" || scheme == "sasl_plaintext") protocol = scheme;
      piece.remove_prefix(end + 3);
      if (piece.ends_with('/')) piece.remove_suffix(1);
    }
    if (piece.empty()) continue;
    const auto address = net::parse_address(piece, default_port);
    if (!address) return fail(blame(brokers, address.error()));
    settings.bootstrap.push_back(*address);
    addresses.push_back(address->to_string());
  }
  if (addresses.empty()) return refuse(brokers, "names no broker");
  settings.librdkafka["bootstrap.servers"] = join(addresses, ",");
  return protocol;
}

Result<> resolve_security(PropertyTable& table, ConnectionSettings& settings) {
  std::string protocol = SLUICE_TRY(resolve_bootstrap(table, settings));
  if (const auto chosen = table.take_set({"security.protocol"})) {
    protocol = SLUICE_TRY(choose(*chosen, {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}));
  }
  settings.librdkafka["security.protocol"] = protocol;
  if (protocol.ends_with("ssl")) SLUICE_TRY(resolve_tls(table, settings));
  if (protocol.starts_with("sasl")) SLUICE_TRY(resolve_sasl(table, settings));
  // What is left is for a protocol or mechanism that is not in use, or only tunes Java.
  for (const auto* prefix : {"ssl.", "sasl.", "https.", "enable.ssl.", "enable.sasl."}) {
    table.take_all(prefix);
  }
  return {};
}

/// A read decides these itself, whatever a file that was written for an application says.
bool is_overruled(const Property& property) {
  std::string_view name = property.name;
  if (name.starts_with("topic.")) name.remove_prefix(name.find('.') + 1);
  constexpr std::array overruled = {
      "allow.auto.create.topics", "auto.commit.enable",       "auto.offset.reset",    "check.crcs",
      "enable.auto.commit",       "enable.auto.offset.store", "enable.partition.eof", "group.id",
      "group.instance.id",        "offset.store.method",      "transactional.id"};
  // Java names its assignors by class.
  return std::ranges::contains(overruled, name) ||
         (name == "partition.assignment.strategy" && property.value.contains('.'));
}

}  // namespace

Result<ConnectionSettings> resolve_settings(std::span<const Property> properties) {
  for (const Property& property : properties) {
    if (!is_known_property(property.name)) {
      return fail(unknown_property(property.name)
                      .error()
                      .within(property.origin)
                      .with(ErrorField::Origin, property.origin));
    }
    if (property.value.contains('\0')) return refuse(property, "holds a zero byte");
  }
  PropertyTable table(properties);
  if (const auto providers = table.take_set({"config.providers"})) {
    return refuse(*providers, "needs Java; write the values out, or give them with -X");
  }
  ConnectionSettings settings;
  SLUICE_TRY(resolve_security(table, settings));
  SLUICE_TRY(resolve_registry(table, settings));
  if (const auto id = table.take_set({"client.id"})) settings.client_id = id->value;
  settings.librdkafka["client.id"] = settings.client_id;
  if (const auto level = table.take_set({"isolation.level"})) {
    const auto chosen = SLUICE_TRY(choose(*level, {"read_committed", "read_uncommitted"}));
    settings.isolation = chosen == "read_committed" ? Isolation::Committed : Isolation::Uncommitted;
  }
  for (const Property& property : table.take_all("")) {
    if (property.value.empty()) {
      settings.librdkafka.erase(property.name);
    } else if (!is_overruled(property)) {
      SLUICE_TRY(pass_on(property, settings));
    }
  }
  if (settings.librdkafka.contains("plugin.library.paths")) {
    settings.librdkafka_only = "only librdkafka loads plugin.library.paths";
  }
  return settings;
}

}  // namespace sluice::client
