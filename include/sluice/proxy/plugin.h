#pragma once

#include <cstdint>
#include <string>

#include "sluice/proxy/factory.h"
#include "sluice/wire/fingerprint.h"

namespace sluice::proxy {

/// What a plug-in was built against. The proxy loads only one whose members all equal its own. This
/// struct itself never changes.
struct Abi {
  /// It rises whenever a type in these headers changes its layout.
  std::uint32_t version = 2;
  /// A fingerprint of the definitions of Kafka's messages.
  std::uint32_t messages = wire::fingerprint;
  /// Tells standard libraries, and their debug modes, apart.
  std::uint32_t library = sizeof(std::string) << 16U | sizeof(std::vector<int>);

  bool operator==(const Abi&) const = default;
};

}  // namespace sluice::proxy

extern "C" [[gnu::visibility("default")]] void sluice_plugin_register(
    sluice::proxy::Registry& registry);

/// Starts the one function of a plug-in that the proxy calls:
///
///     SLUICE_PLUGIN(registry) { registry.add("stamp", make_stamp); }
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter.
#define SLUICE_PLUGIN(registry)                                                           \
  extern "C" [[gnu::visibility("default")]] const sluice::proxy::Abi sluice_plugin_abi{}; \
  extern "C" [[gnu::visibility("default")]] void sluice_plugin_register(                  \
      sluice::proxy::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
