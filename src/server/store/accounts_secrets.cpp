#include "server/store/accounts_secrets.h"

#include <sodium.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "base/core/base64.h"
#include "base/text/utf8.h"

namespace sluice::store {
namespace {

constexpr std::size_t min_password_characters = 8;
constexpr std::size_t max_password_bytes = 1024;
constexpr int hashes_at_once = 2;
constexpr int hashes_waiting = 14;

using Bits = std::array<unsigned char, 32>;

/// Aborts where the system has no random numbers, as no secret is then safe to make.
void start_sodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) std::abort();
}

std::string spell(const Bits& bits) {
  return base64_encode(std::string(bits.begin(), bits.end()), Base64::Url);
}

/// The hashes that run or wait.
std::atomic<int> present = 0;
std::mutex turn_mutex;
std::condition_variable turn_ended;
int running = 0;

/// Runs `hash` when its turn comes, and gives its status.
Result<int> in_turn(const auto& hash) {
  if (++present > hashes_at_once + hashes_waiting) {
    --present;
    return fail(Fault::Unavailable, "too many passwords are being checked; try again shortly");
  }
  start_sodium();
  std::unique_lock lock(turn_mutex);
  turn_ended.wait(lock, [] { return running < hashes_at_once; });
  ++running;
  lock.unlock();
  const int status = hash();
  lock.lock();
  --running;
  --present;
  turn_ended.notify_one();
  return status;
}

Result<PasswordHash> argon2id(std::string_view password) {
  std::array<char, crypto_pwhash_STRBYTES> text{};
  const int status = SLUICE_TRY(in_turn([&] {
    return crypto_pwhash_str_alg(text.data(), std::to_address(password.begin()), password.size(),
                                 crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE,
                                 crypto_pwhash_ALG_ARGON2ID13);
  }));
  if (status != 0) return fail(Fault::Unavailable, "there is no memory to hash a password");
  return PasswordHash{text.data()};
}

}  // namespace

Result<> check_password(std::string_view password) {
  if (password.size() > max_password_bytes)
    return fail(Fault::Invalid, "a password has at most {} bytes", max_password_bytes);
  if (text::count_code_points(password) < min_password_characters)
    return fail(Fault::Invalid, "a password needs at least {} characters", min_password_characters);
  return {};
}

Result<PasswordHash> hash_password(std::string_view password) {
  SLUICE_TRY(check_password(password));
  return argon2id(password);
}

Result<bool> password_fits(const std::optional<PasswordHash>& hash, std::string_view password) {
  if (!hash) return argon2id(password).transform([](const PasswordHash&) { return false; });
  const int status = SLUICE_TRY(in_turn([&] {
    return crypto_pwhash_str_verify(hash->text.c_str(), std::to_address(password.begin()),
                                    password.size());
  }));
  return status == 0;
}

std::string random_secret() {
  start_sodium();
  Bits bits{};
  randombytes_buf(bits.data(), bits.size());
  return spell(bits);
}

std::string digest(std::string_view text, std::string_view key) {
  start_sodium();
  // BLAKE2b is safe to key by a prefix, which then can have any length.
  const std::string input = formatted("{}:{}{}", key.size(), key, text);
  Bits bits{};
  crypto_generichash_blake2b(bits.data(), bits.size(),
                             reinterpret_cast<const unsigned char*>(input.data()), input.size(),
                             nullptr, 0);
  return spell(bits);
}

bool same_secret(std::string_view one, std::string_view other) {
  return one.size() == other.size() && sodium_memcmp(one.data(), other.data(), one.size()) == 0;
}

}  // namespace sluice::store
