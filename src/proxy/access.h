#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "policy/rights.h"
#include "proxy/settings.h"
#include "sluice/proxy/connection.h"

namespace sluice::proxy {

/// Who may do what through one listener. Immutable.
class Access {
 public:
  struct Holder {
    std::vector<std::string> roles;
    policy::Rights rights;
  };

  Access(const ListenerSettings& listener, const policy::Roles& roles);

  /// A client that is unknown, or not listed, has the default roles.
  [[nodiscard]] const Holder& of(const std::optional<Principal>& principal) const;
  /// As `rights` say, except that the audit trail's topic takes no writes, and that reading it also
  /// needs `audit.read`.
  [[nodiscard]] bool allows(const policy::Rights& rights, policy::Permission permission,
                            const std::string& topic) const;
  [[nodiscard]] const policy::Place& place() const { return place_; }
  /// The brokers take every client for the proxy, so their own ACLs hold nobody back.
  [[nodiscard]] bool shares_identity() const { return shares_identity_; }

 private:
  policy::Place place_;
  std::optional<std::string> audit_topic_;
  bool shares_identity_;
  std::map<std::string, Holder> listed_;
  Holder others_;
};

/// A value that a reload replaces while connections use it. Any thread may call it.
template <typename T>
class Live {
 public:
  [[nodiscard]] std::shared_ptr<const T> get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }
  void set(std::shared_ptr<const T> value) {
    const std::scoped_lock lock(mutex_);
    value_.swap(value);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const T> value_;
};

}  // namespace sluice::proxy
