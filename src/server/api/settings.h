#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "access/rights.h"
#include "base/core/time_limit.h"
#include "engine/mask/mask.h"
#include "formats/serde/catalog.h"
#include "kafka/client/settings.h"
#include "net/core/address.h"
#include "net/core/network.h"
#include "net/http/server.h"

namespace sluice::server {

struct ClusterSettings {
  access::ClusterScope place;
  client::ConnectionSettings connection;
  std::vector<serde::Rule> serdes;
};

/// The most records that a read may scan, and the longest that it may take. Nothing for no ceiling.
struct Ceilings {
  std::optional<std::uint64_t> max_scan;
  std::optional<std::chrono::milliseconds> max_time;
};

struct ServerLimits {
  /// The ceilings of a bounded read that sets none, and the highest that a read may ask for.
  Ceilings usual{.max_time = std::chrono::seconds(60)};
  Ceilings allow_up_to;
  /// How many reads, exports, replays and uploads may run at once.
  unsigned reads = 100;
  unsigned reads_per_user = 10;
  /// The bytes of memory that all reads share.
  std::size_t memory = 1024 * mib;
  /// The largest body of a request that carries records.
  std::size_t max_record_body = 32 * mib;
  /// The largest upload that is checked whole, and so kept on disk, before it is sent.
  std::uint64_t max_upload = 1024 * mib;
  /// The bytes of disk that uploads, replays and reads share. It is at least `max_upload`.
  std::uint64_t disk = 4096 * mib;
  /// The bytes of disk that indexes share.
  std::uint64_t index_disk = 10'000'000'000;
  std::chrono::milliseconds request_timeout = time_limit(std::chrono::seconds(10));
};

/// A reverse proxy that signs users in, and names them in a header.
struct TrustedProxy {
  /// In lower case.
  std::string header;
  std::vector<net::Network> from;
  /// The roles of a name that is not a stored user's.
  std::vector<std::string> default_roles;
};

struct SignIn {
  std::chrono::milliseconds session_life = std::chrono::hours(12);
  std::optional<TrustedProxy> proxy;
};

/// The topic that the audit trail is copied to.
struct AuditCopy {
  std::string cluster;
  std::string topic;

  bool operator==(const AuditCopy&) const = default;
};

/// Topics to keep indexed.
struct IndexRule {
  /// Globs. With no `clusters`, the rule applies to every cluster.
  std::vector<std::string> topics;
  std::vector<std::string> clusters;
  /// As `index::parse_field` gives them. With none, every field.
  std::vector<std::string> fields;
};

/// All that `sluice serve` is told. It holds secrets: never print it.
struct ServerSettings {
  std::vector<ClusterSettings> clusters;
  std::vector<mask::MaskPtr> masks;
  access::Roles roles;
  std::vector<IndexRule> index;

  net::Address listen{"127.0.0.1", 8080};
  std::optional<http::TlsFiles> tls;
  /// The origin that browsers use, such as "https://sluice.example.org", when a proxy stands
  /// between.
  std::optional<std::string> public_url;
  std::string data_dir;
  ServerLimits limits;
  SignIn sign_in;
  std::optional<AuditCopy> audit_copy;
};

}  // namespace sluice::server
