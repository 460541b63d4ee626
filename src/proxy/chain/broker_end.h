#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "proxy/chain/frame.h"
#include "proxy/chain/host.h"

namespace sluice::proxy {

/// The broker's side of a chain. It numbers requests afresh, as the client's and the filters' share
/// the connection, and matches responses to them. It learns from what the broker says before any
/// filter can change that: the versions, the login and the topics' names. Its chain owns it, on the
/// connection's thread.
class BrokerEnd {
 public:
  explicit BrokerEnd(const ChainSetup& setup) : topics_(setup.topics), login_(setup.read_token) {}

  /// Gives `request` a correlation id, remembers it if it expects a response, and returns its
  /// bytes.
  Result<std::string> send(FramePtr request);
  Result<FramePtr> receive(std::string bytes);
  void forget_requests() { sent_.clear(); }

  /// Whether a SASL login is under way, during which a broker hangs up on any other request.
  [[nodiscard]] bool in_login() const { return sasl_unanswered_ || login_.under_way(); }
  [[nodiscard]] const LoginWatch& login() const { return login_; }

  [[nodiscard]] bool knows_versions() const { return knows_versions_; }
  /// The versions of an API that the broker and the proxy share, if any.
  [[nodiscard]] std::optional<wire::Versions> versions(wire::ApiKey key) const;

 private:
  struct Sent {
    std::int32_t correlation_id;
    InFlight exchange;
  };

  Result<> watch_request(Frame& request);
  Result<> watch_response(Frame& response);
  Result<> narrow_versions(Frame& response);

  TopicCache& topics_;
  LoginWatch login_;
  std::list<Sent> sent_;
  std::int32_t last_id_ = 0;
  std::string mechanism_;
  bool sasl_unanswered_ = false;
  bool knows_versions_ = false;
  std::vector<std::pair<wire::ApiKey, wire::Versions>> versions_;
};

}  // namespace sluice::proxy
