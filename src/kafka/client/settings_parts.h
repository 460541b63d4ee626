#pragma once

// The steps of `resolve_settings`, and what they share. Each step takes its own properties out of a
// `PropertyTable`.

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/client/settings.h"
#include "net/core/tls.h"

namespace sluice::client {

/// The properties that no step has dealt with yet, in the order given.
class PropertyTable {
 public:
  /// `take` finds a name with or without `scope` before it. `scope` must outlive the table.
  explicit PropertyTable(std::span<const Property> properties, std::string_view scope = {})
      : properties_(properties.begin(), properties.end()), scope_(scope) {}

  [[nodiscard]] std::string_view unscoped_name(const Property& property) const;

  /// Removes all that have one of these names, and gives the last.
  std::optional<Property> take(std::initializer_list<std::string_view> names);

  /// Like `take`, but an empty value counts as none, so a later property can undo a file's.
  std::optional<Property> take_set(std::initializer_list<std::string_view> names);

  /// Takes a property and gives its value, or an empty one.
  std::string take_value(std::initializer_list<std::string_view> names);

  /// Removes and gives all whose name starts with `prefix`.
  std::vector<Property> take_all(std::string_view prefix);
  std::vector<Property> take_if(const std::function<bool(std::string_view name)>& wanted);

 private:
  std::vector<Property> properties_;
  std::string_view scope_;
};

/// "`origin`: `name` `complaint`". The value is never repeated.
std::unexpected<Error> refuse(const Property& property, std::string_view complaint);

/// `error`, as caused by `property`.
Error blame(const Property& property, const Error& error);

/// The property's value in lower case, which must be one of `choices`.
Result<std::string> choose(const Property& property,
                           std::initializer_list<std::string_view> choices);

Result<bool> to_bool(const Property& property);

/// Hands a property to librdkafka as it is, if it knows the name.
Result<> pass_on(const Property& property, ConnectionSettings& settings);

/// Sets those of `properties` whose value is not empty.
void set_for_librdkafka(const std::map<std::string, std::string>& properties,
                        ConnectionSettings& settings);

/// The file that a property names.
std::string path_of(const Property& property);

/// The authorities in a property that names a store or folder, or holds PEM.
Result<net::Trust> read_trust(const Property& property, const std::string& password);

/// The `ssl.*` properties that the brokers and the registry have in common.
Result<net::TlsSettings> read_tls(PropertyTable& table);

Result<> resolve_tls(PropertyTable& table, ConnectionSettings& settings);
Result<> resolve_sasl(PropertyTable& table, ConnectionSettings& settings);
/// Takes the options of `sasl.jaas.config` as properties named "jaas.OPTION".
Result<> resolve_oauth(PropertyTable& table, ConnectionSettings& settings);
Result<> resolve_registry(PropertyTable& table, ConnectionSettings& settings);

}  // namespace sluice::client
