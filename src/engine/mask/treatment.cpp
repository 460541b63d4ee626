#include "engine/mask/treatment.h"

#include <openssl/hmac.h>

#include <array>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/text/utf8.h"

namespace sluice::mask {
namespace {

/// Long enough that two values will not collide, as they must stay joinable.
constexpr std::size_t digest_size = 18;

std::string keyed_digest(const std::string& key, std::string_view text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  const auto* const data = reinterpret_cast<const unsigned char*>(std::to_address(text.begin()));
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), data, text.size(), digest.data(),
           nullptr) == nullptr) {
    return std::string(redacted);
  }
  return base64_encode({reinterpret_cast<const char*>(digest.data()), digest_size}, Base64::Url);
}

/// A text that has no more than `count` characters would be shown whole, so none of it is.
std::string_view last_characters(std::string_view text, std::size_t count) {
  std::size_t start = text.size();
  for (; start > 0 && count > 0; --start) count -= text::is_continuation(text[start - 1]) ? 0 : 1;
  return start == 0 ? "" : text.substr(start);
}

}  // namespace

Result<Treatment> Treatment::parse(std::string_view with, const std::string& hash_key) {
  if ((with == "hash") == hash_key.empty()) {
    return fail(Fault::Invalid, "hash needs a hash_key, and nothing else takes one");
  }
  if (with == "hash") return Treatment{.kind = Kind::Hash, .hash_key = hash_key};
  if (with == "redact") return Treatment{.kind = Kind::Redact};
  if (with == "remove") return Treatment{.kind = Kind::Remove};
  constexpr std::string_view keep = "keep-last:";
  if (with.starts_with(keep)) {
    const auto kept = parse_integer<std::size_t>(trim(with.substr(keep.size())));
    if (kept.value_or(0) > 0) return Treatment{.kind = Kind::KeepLast, .kept = *kept};
  }
  return fail(Fault::Invalid, "expected redact, remove, hash or keep-last:N");
}

const Treatment& Treatment::with(const Treatment* other) const {
  static const Treatment redact;
  if (other == nullptr) return *this;
  if (kind == other->kind) {
    return hash_key != other->hash_key ? redact : kept <= other->kept ? *this : *other;
  }
  const Treatment& stricter = kind > other->kind ? *this : *other;
  // A hash tells equal values apart, which their last characters do not.
  return stricter.kind == Kind::Hash ? redact : stricter;
}

std::string Treatment::apply(std::string_view text) const {
  if (kind == Kind::Hash) return keyed_digest(hash_key, text);
  if (kind == Kind::Remove) return "";
  return std::string(redacted).append(last_characters(text, kept));
}

}  // namespace sluice::mask
