#include "proxy/chain/login_watch.h"

#include <algorithm>
#include <utility>

#include "base/core/strings.h"

// A SASL message that could be read in two ways gives no name, as a wrong one would give the client
// another's roles.

namespace sluice::proxy {
namespace {

using Name = std::optional<std::string>;

bool is_scram(std::string_view mechanism) {
  return mechanism == "SCRAM-SHA-256" || mechanism == "SCRAM-SHA-512";
}

/// RFC 4616: whom to act as, the user, and the password.
Name plain_name(Bytes token) {
  const auto fields = split(token, '\0');
  if (fields.size() != 3 || fields[1].empty()) return std::nullopt;
  if (!fields[0].empty() && fields[0] != fields[1]) return std::nullopt;
  return std::string(fields[1]);
}

/// The value of an attribute such as "n=alice", where "=2C" is a comma and "=3D" an equals sign.
Name unescaped(std::string_view attribute, std::string_view prefix) {
  if (!attribute.starts_with(prefix) || attribute == prefix) return std::nullopt;
  std::string name;
  for (auto rest = attribute.substr(prefix.size()); !rest.empty();) {
    const bool escape = rest.front() == '=';
    if (escape && !rest.starts_with("=2C") && !rest.starts_with("=3D")) return std::nullopt;
    name += rest.starts_with("=2C") ? ',' : rest.front();
    rest.remove_prefix(escape ? 3 : 1);
  }
  return name;
}

/// `name`, unless the header's `acts_as` asks to be someone else.
Name unless_other(Name name, std::string_view acts_as) {
  return acts_as.empty() || unescaped(acts_as, "a=") == name ? std::move(name) : std::nullopt;
}

/// RFC 5802: "n,[a=NAME],[m=RESERVED,]n=NAME,r=NONCE[,EXTENSION]...".
Name scram_name(Bytes token) {
  const auto fields = split(token, ',');
  if (fields.size() < 4) return std::nullopt;
  // With a delegation token, the name is the token's id, and the principal is its owner.
  const bool delegated = std::ranges::any_of(fields, [](std::string_view field) {
    const std::string lower = ascii_lower(field);
    return lower.starts_with("tokenauth=") && lower != "tokenauth=false";
  });
  if (delegated) return std::nullopt;
  return unless_other(unescaped(fields[fields[2].starts_with("m=") ? 3 : 2], "n="), fields[1]);
}

/// RFC 7628: "n,[a=NAME]," and then pairs such as "auth=Bearer TOKEN", each between two 0x01.
Name bearer_name(Bytes token, const TokenReader& read_token) {
  const auto parts = split(token, '\x01');
  if (!read_token || parts.size() < 2) return std::nullopt;
  const auto header = split(parts[0], ',');
  if (header.size() != 3 || !header[2].empty()) return std::nullopt;

  const auto is_auth = [](std::string_view pair) { return pair.starts_with("auth="); };
  if (std::ranges::count_if(parts, is_auth) != 1) return std::nullopt;
  constexpr std::string_view scheme = "auth=bearer ";
  const std::string_view auth = *std::ranges::find_if(parts, is_auth);
  if (ascii_lower(auth.substr(0, scheme.size())) != scheme) return std::nullopt;
  return unless_other(read_token(trim(auth.substr(scheme.size()))), header[1]);
}

}  // namespace

bool LoginWatch::follows(std::string_view mechanism) {
  return mechanism == "PLAIN" || mechanism == "OAUTHBEARER" || is_scram(mechanism);
}

void LoginWatch::begin(std::string mechanism) {
  mechanism_ = std::move(mechanism);
  round_ = 0;
  claimed_.reset();
  under_way_ = follows(mechanism_);
  if (under_way_) return;
  decided_ = true;
  principal_.reset();
}

void LoginWatch::sent(Bytes token) {
  if (!under_way_) return;
  ++round_;
  if (mechanism_ == "OAUTHBEARER") {
    // After a refusal the broker takes another token, and only the last counts.
    claimed_ = bearer_name(token, read_token_);
  } else if (round_ == 1) {
    claimed_ = is_scram(mechanism_) ? scram_name(token) : plain_name(token);
  }
}

void LoginWatch::answered(bool accepted, Bytes token) {
  // Outside a login, the broker refuses a token and keeps the principal that it has.
  if (!under_way_) return;
  const bool scram = is_scram(mechanism_);
  if (accepted && scram && round_ < 2) return;

  // OAUTHBEARER refuses with a text and no error code, and then waits for the client's next token.
  under_way_ = accepted && mechanism_ == "OAUTHBEARER" && !token.empty();
  const bool proved = accepted && !under_way_ && (!scram || token.starts_with("v="));
  decided_ = true;
  principal_.reset();
  if (proved && claimed_) principal_ = Principal{*claimed_, mechanism_};
  claimed_.reset();
}

}  // namespace sluice::proxy
