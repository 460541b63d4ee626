#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/core/non_blocking_stream.h"
#include "proxy/runtime/settings.h"
#include "sluice/proxy/connection.h"

namespace sluice::proxy {

/// Reads a listener's certificate and key, and the authorities for its clients' certificates.
Result<std::shared_ptr<const net::ServerCertificate>> load_listener_tls(const ListenerTls& files);

/// Whether the proxy shows the brokers a certificate.
bool has_certificate(const net::TlsContext& context);

/// What a finished handshake with a client agreed on.
TlsDetails details_of(const SSL* tls);
/// The name in the client's certificate, if it showed one: the common name, or else the subject.
std::optional<Principal> certified_principal(const SSL* tls);

/// Why TLS with a client failed. Reads and clears this thread's OpenSSL failures.
std::string explain_client_failure(const SSL* tls);

}  // namespace sluice::proxy
