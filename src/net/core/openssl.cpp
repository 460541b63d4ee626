#include "net/core/openssl.h"

#include <openssl/err.h>

namespace sluice::net {

Bio reading_bio(Bytes bytes) {
  return Bio(BIO_new_mem_buf(bytes.empty() ? "" : std::to_address(bytes.begin()),
                             static_cast<int>(bytes.size())));
}

std::string digest(const EVP_MD* hash, Bytes bytes) {
  std::string out(static_cast<std::size_t>(EVP_MD_get_size(hash)), '\0');
  EVP_Digest(unsigned_data(bytes), bytes.size(), writable_data(out), nullptr, hash, nullptr);
  return out;
}

std::string openssl_reason() {
  const char* const reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "no reason given";
}

}  // namespace sluice::net

#ifdef __SANITIZE_THREAD__
/// OpenSSL hands a certificate's decoded extensions to other threads through an atomic flag. As the
/// library is not instrumented, TSan sees the copying and comparing, but not the flag. Nor does
/// it see the reference counts by which librdkafka frees its objects.
extern "C" const char* __tsan_default_suppressions() {
  return "race:libcrypto.so\nrace:librdkafka.so\n";
}
#endif
