// A client's properties file, and the JAAS text in it.

#include "kafka/client/properties.h"

#include "fuzz.h"

namespace sluice::fuzz {

void run(Bytes input) {
  std::ignore = client::parse_jaas(input);
  const auto properties = client::parse_properties(input, "client.properties");
  if (!properties) return require(properties.error().message.starts_with("client.properties"));
  for (const client::Property& property : *properties) {
    require(property.origin.starts_with("client.properties"));
    std::ignore = client::parse_jaas(Exact(property.value));
  }
}

}  // namespace sluice::fuzz
