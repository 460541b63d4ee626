#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sluice/result.h"

// Password hashes, random secrets and digests. Any thread may call these.

namespace sluice::store {

/// Argon2id, in the PHC format, which names its own salt and costs.
struct PasswordHash {
  std::string text;
};

/// Refuses a password that is too short or too long.
Result<> check_password(std::string_view password);

// `hash_password` and `password_fits` each take 64 MiB and about a tenth of a second, so never call
// them in a transaction. Two run at once and a few more wait. Others fail with
// `Fault::Unavailable`.

/// Calls `check_password` first.
Result<PasswordHash> hash_password(std::string_view password);

/// With no hash it is false, and takes just as long.
Result<bool> password_fits(const std::optional<PasswordHash>& hash, std::string_view password);

/// 256 random bits, as text that suits a header or a cookie.
std::string random_secret();

/// BLAKE2b, in URL-safe Base64. It hides only what is too random to guess, unless `key` is a
/// secret.
std::string digest(std::string_view text, std::string_view key = {});

/// Compares in constant time, which does not tell where the two differ.
bool same_secret(std::string_view one, std::string_view other);

}  // namespace sluice::store
