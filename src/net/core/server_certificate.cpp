#include "net/core/server_certificate.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/core/text_file.h"
#include "net/core/key_store.h"
#include "net/core/openssl.h"

namespace sluice::net {
namespace {

Result<std::vector<std::string>> read_keys(const std::string& path) {
  const std::string content = SLUICE_TRY(read_file(path));
  auto store = read_key_store(content, {.key = ""});
  if (!store && decode_text(content).value_or(content).contains("ENCRYPTED")) {
    return fail(Fault::Invalid, "{} is encrypted; `openssl pkey` writes a copy that is not", path);
  }
  if (!store) return fail(store.error().within(path));
  if (store->keys.empty()) return fail(Fault::Invalid, "{} holds no private key", path);
  return std::move(store->keys);
}

}  // namespace

Result<std::vector<std::string>> read_certificate_file(const std::string& path) {
  auto store = read_key_store(SLUICE_TRY(read_file(path)), {});
  if (!store) return fail(store.error().within(path));
  if (store->certificates.empty()) return fail(Fault::Invalid, "{} holds no certificate", path);
  return std::move(store->certificates);
}

Result<std::shared_ptr<const ServerCertificate>> load_credentials(const TlsFiles& files) {
  KeyStore store;
  store.certificates = SLUICE_TRY(read_certificate_file(files.certificate));
  store.keys = SLUICE_TRY(read_keys(files.key));
  const std::string both = formatted("{} and {}", files.certificate, files.key);
  const auto identity = client_identity(store);
  if (!identity) return fail(identity.error().within(both));

  ERR_clear_error();
  auto made = std::make_shared<ServerCertificate>();
  made->context.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const context = made->context.get();
  if (context == nullptr || !load_identity(context, *identity) ||
      SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20") != 1) {
    return fail(Fault::Invalid, "cannot use {}: {}", both, openssl_reason());
  }
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context, 1);
  // Tickets resume a session with no memory on this side.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  return made;
}

}  // namespace sluice::net
