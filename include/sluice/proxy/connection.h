#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sluice::proxy {

/// The TLS session between a client and the proxy.
struct TlsDetails {
  /// Such as "TLSv1.3".
  std::string protocol;
  std::string cipher;
  /// The host name that the client asked for, or empty.
  std::string server_name;
  /// The subject of the client's verified certificate, as in RFC 2253, and the whole certificate as
  /// PEM. Both are empty if there is none.
  std::string client_subject;
  std::string client_certificate;
};

/// Who a client has proved to be.
struct Principal {
  /// A SASL user, or the common name of a certificate. For a certificate with no common name, its
  /// whole subject.
  std::string name;
  /// "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER" or "certificate".
  std::string mechanism;

  bool operator==(const Principal&) const = default;
};

/// What stays the same for the life of a client's connection.
struct Connection {
  /// Unique in this process. Log lines about the connection have it.
  std::uint64_t id = 0;
  std::string listener;
  std::string cluster;
  /// "10.0.0.7:51234".
  std::string peer;
  /// The broker that the client asked for. None on the bootstrap address.
  std::optional<std::int32_t> node_id;
  /// The host that this client is told to find brokers at. It may hold "{node}".
  std::string advertised_host;
  /// None if the client reached the proxy without TLS.
  std::optional<TlsDetails> tls;
};

}  // namespace sluice::proxy
