#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/core/tls.h"
#include "net/http/server.h"
#include "proxy/runtime/frame_socket.h"
#include "proxy/runtime/settings.h"
#include "sluice/proxy/connection.h"

namespace sluice::proxy {

/// Reads a listener's files.
Result<std::shared_ptr<const http::ServerCertificate>> load_listener_tls(const ListenerTls& files);

/// These two throw if OpenSSL has no memory.
TlsSession accept_tls(const http::ServerCertificate& credentials);
TlsSession connect_tls(const net::TlsContext& context, const std::string& host);

/// Whether the proxy shows the brokers a certificate.
bool has_certificate(const net::TlsContext& context);

/// After the handshake with a client.
TlsDetails details_of(const SSL* tls);
std::optional<Principal> certified_principal(const SSL* tls);

/// Why TLS with a client failed. Reads and clears this thread's OpenSSL failures.
std::string explain_client_failure(const SSL* tls);

}  // namespace sluice::proxy
