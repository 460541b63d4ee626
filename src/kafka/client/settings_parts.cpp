#include "kafka/client/settings_parts.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/core/strings.h"
#include "kafka/client/properties.h"

namespace sluice::client {
namespace {

/// Neither Java nor librdkafka reads quotes, or a comment after a value, and a password may hold
/// both. So they are named as the likely cause once a value has been refused.
std::string_view syntax_advice(const Property& property) {
  const std::string_view value = property.value;
  if (value.starts_with('"') || value.starts_with('\''))
    return " (quotes are read as part of a value)";
  if (value.contains(" #") || value.contains("\t#")) return " (a comment needs a line of its own)";
  return {};
}

}  // namespace

std::string_view PropertyTable::unscoped_name(const Property& property) const {
  return std::string_view(property.name)
      .substr(property.name.starts_with(scope_) ? scope_.size() : 0);
}

std::optional<Property> PropertyTable::take(std::initializer_list<std::string_view> names) {
  const auto named = [&](const Property& property) {
    return std::ranges::contains(names, unscoped_name(property));
  };
  const auto last = std::ranges::find_last_if(properties_, named);
  if (last.empty()) return std::nullopt;
  Property taken = last.front();
  std::erase_if(properties_, named);
  return taken;
}

std::optional<Property> PropertyTable::take_set(std::initializer_list<std::string_view> names) {
  auto taken = take(names);
  if (taken && taken->value.empty()) return std::nullopt;
  return taken;
}

std::string PropertyTable::take_value(std::initializer_list<std::string_view> names) {
  return take(names).value_or(Property()).value;
}

std::vector<Property> PropertyTable::take_all(std::string_view prefix) {
  return take_if([&](std::string_view name) { return name.starts_with(prefix); });
}

std::vector<Property> PropertyTable::take_if(
    const std::function<bool(std::string_view name)>& wanted) {
  std::vector<Property> taken;
  for (Property& property : std::exchange(properties_, {})) {
    (wanted(property.name) ? taken : properties_).push_back(std::move(property));
  }
  return taken;
}

std::unexpected<Error> refuse(const Property& property, std::string_view complaint) {
  return fail(Error{Fault::Invalid, formatted("{}: {} {}{}", property.origin, property.name,
                                              complaint, syntax_advice(property))}
                  .with(ErrorField::Origin, property.origin));
}

Error blame(const Property& property, const Error& error) {
  Error blamed =
      error.within(property.name).within(property.origin).with(ErrorField::Origin, property.origin);
  blamed.message += syntax_advice(property);
  return blamed;
}

Result<std::string> choose(const Property& property,
                           std::initializer_list<std::string_view> choices) {
  std::string value = ascii_lower(trim(property.value));
  if (std::ranges::contains(choices, value, ascii_lower)) return value;
  return refuse(property, "must be one of: " + join({choices.begin(), choices.end()}, ", "));
}

Result<bool> to_bool(const Property& property) {
  const std::string value = ascii_lower(trim(property.value));
  if (value == "true" || value == "t" || value == "1") return true;
  if (value == "false" || value == "f" || value == "0") return false;
  return refuse(property, "must be true or false");
}

Result<> pass_on(const Property& property, ConnectionSettings& settings) {
  if (!is_librdkafka_property(property.name)) return {};
  if (const auto taken = check_librdkafka_value(property.name, property.value); !taken) {
    // Java allows a wider range of some numbers, such as -1 for "never".
    if (is_java_property(property.name) && parse_integer<std::int64_t>(property.value)) return {};
    return fail(taken.error().within(property.origin).with(ErrorField::Origin, property.origin));
  }
  settings.librdkafka[property.name] = property.value;
  return {};
}

void set_for_librdkafka(const std::map<std::string, std::string>& properties,
                        ConnectionSettings& settings) {
  for (const auto& [name, value] : properties) {
    if (!value.empty()) settings.librdkafka[name] = value;
  }
}

std::string path_of(const Property& property) {
  const char* const home = std::getenv("HOME");
  if (property.value.starts_with("~/") && home != nullptr) return home + property.value.substr(1);
  const auto beside = std::filesystem::path(property.directory) / property.value;
  std::error_code ignored;
  const bool moved = !std::filesystem::exists(property.value, ignored) && exists(beside, ignored);
  return moved ? beside.string() : property.value;
}

}  // namespace sluice::client
