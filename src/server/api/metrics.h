#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "net/http/exchange.h"

namespace sluice::server {

struct ServerState;

/// The server's Prometheus metrics. Labels are fixed words and names from the configuration, never
/// anything from a request. Any thread may call it.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void count_request(std::string_view action, int status, double seconds);
  void count_read(const std::string& cluster, std::string_view stop, std::uint64_t scanned,
                  std::uint64_t matched);
  void count_produced(const std::string& cluster, std::uint64_t records);
  void count_reload(bool taken);
  void count_audit_failure();
  /// How many entries have yet to be copied to Kafka.
  void set_audit_copy_lag(std::uint64_t entries);

  /// The answer at /metrics, which adds what `state` says of slots and masks. It names masks and
  /// their paths only to a user who has audit.read.
  [[nodiscard]] http::HttpServerResponse page(const ServerState& state,
                                              const http::HttpServerRequest& request) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace sluice::server
