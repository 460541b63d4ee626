#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "sluice/result.h"

// Any thread may call these.

namespace sluice::store {

inline constexpr std::size_t min_password_characters = 8;
inline constexpr std::size_t max_password_bytes = 1024;

/// Argon2id, in the PHC format, which names its own salt and costs.
struct PasswordHash {
  std::string text;
};

/// Refuses a password that is too short or too long.
Result<> check_password(std::string_view password);

// Each of the next two takes 64 MiB and about a tenth of a second, so never call them while holding
// the database. Two run at once and a few more wait. The rest fail with `Fault::Unavailable`.

/// Calls `check_password` first.
Result<PasswordHash> hash_password(std::string_view password);

/// With no hash it is false, and takes just as long.
Result<bool> password_fits(const std::optional<PasswordHash>& hash, std::string_view password);

/// 256 random bits, as text that suits a header or a cookie.
std::string random_secret();

/// BLAKE2b, as such text. It hides only what is too random to guess, unless `key` is a secret.
std::string digest(std::string_view text, std::string_view key = {});

/// Its time does not tell where they differ.
bool same_secret(std::string_view one, std::string_view other);

}  // namespace sluice::store
