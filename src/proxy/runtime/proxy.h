#pragma once

#include <memory>
#include <vector>

#include "net/core/address.h"
#include "proxy/runtime/settings.h"
#include "sluice/proxy/factory.h"
#include "sluice/result.h"

namespace sluice::proxy {

/// The running proxy. Destroying it drains: it takes no more connections, lets requests under way
/// be answered, and then closes the factories. For one thread, which is none of its own.
class Proxy {
 public:
  /// Loads the plug-ins, makes the factories, binds every port and starts serving. No broker has to
  /// be up. `extra` has kinds of filter beside the built-in ones and the plug-ins'.
  static Result<std::unique_ptr<Proxy>> start(ProxySettings settings, const Registry& extra = {});

  /// All that `start` would refuse, but for ports. It makes the factories and closes them.
  static Result<> check(const ProxySettings& settings);

  virtual ~Proxy() = default;

  /// The bootstrap address of each listener, with the port that was bound.
  [[nodiscard]] virtual std::vector<net::Address> addresses() const = 0;

  /// Takes the certificates of `settings` for later connections, and its roles for all. If it is an
  /// error or cannot be used, nothing changes. Either way, the log says so.
  virtual void reload(Result<ProxySettings> settings) = 0;
};

}  // namespace sluice::proxy
