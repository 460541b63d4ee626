#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "access/rights.h"
#include "sluice/proxy/connection.h"

namespace sluice::proxy {

/// The part of a listener's configuration that decides what its clients may do.
struct AccessRules {
  access::ClusterScope place;
  /// The topic that the server copies its audit trail to, if that is on this cluster.
  std::optional<std::string> audit_topic;
  /// Clients reach the brokers under the proxy's own identity.
  bool shared_identity = false;
  /// The names of each principal's roles, and of the roles of all other clients, known or not.
  std::map<std::string, std::vector<std::string>> principals;
  std::vector<std::string> default_roles;
};

/// Who may do what through one listener. Immutable, and shared between threads.
class ListenerAccess {
 public:
  /// A client's roles, and what they add up to.
  struct Holder {
    std::vector<std::string> roles;
    access::Rights rights;
  };

  ListenerAccess(const AccessRules& rules, const access::Roles& roles);

  /// The roles of `principal`. A client that is unknown, or not listed, has the default roles.
  [[nodiscard]] const Holder& of(const std::optional<Principal>& principal) const;
  /// Whether `rights` give `permission` on `topic`. The audit trail's topic takes no writes, and
  /// reading it also needs `audit.read`.
  [[nodiscard]] bool allows(const access::Rights& rights, access::Permission permission,
                            const std::string& topic) const;
  [[nodiscard]] const access::ClusterScope& place() const { return place_; }
  /// Whether the brokers take every client for the proxy. If so, their own ACLs hold nobody back.
  [[nodiscard]] bool shares_identity() const { return shares_identity_; }

 private:
  access::ClusterScope place_;
  std::optional<std::string> audit_topic_;
  bool shares_identity_;
  std::map<std::string, Holder> listed_;
  Holder others_;
};

/// A value that a reload replaces while connections use it. Any thread may call it.
template <typename T>
class Reloadable {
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
