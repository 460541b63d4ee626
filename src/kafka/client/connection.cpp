#include "kafka/client/connection.h"

#include <array>

#include "kafka/protocol/layout.h"

namespace sluice::client {
namespace {

/// An ApiVersions response is a few hundred bytes. Text read as a size is far above this.
constexpr std::size_t max_greeting_size = mib;

/// What a peer is, given the four bytes that should have been the size of its first response.
std::unexpected<Error> not_kafka(Bytes start) {
  constexpr char tls_alert = 0x15;
  constexpr char tls_handshake = 0x16;
  if ((start[0] == tls_alert || start[0] == tls_handshake) && start[1] == 3) {
    return fail(Fault::Denied, "it expects TLS; set security.protocol to SSL or SASL_SSL");
  }
  return fail(Fault::Denied, "it is not a Kafka port{}",
              start == "HTTP"   ? ": it answers in HTTP"
              : start == "SSH-" ? ": it answers in SSH"
                                : "");
}

}  // namespace

Result<Bytes> BrokerConnection::round_trip(Buffer& into, Timeout timeout) {
  const auto sent = Clock::now();
  SLUICE_TRY(stream_.write(request_, timeout));
  std::array<char, sizeof(std::uint32_t)> field{};
  SLUICE_TRY(stream_.read(field, timeout));
  const std::size_t size = load_big_endian<std::uint32_t>(field.data());
  last_call_ = {.response_size = size, .first_byte = Clock::now() - sent};

  const bool greeting = versions_.empty();
  const std::array start = field;
  if (greeting && (size < field.size() || size > max_greeting_size)) return not_kafka(Bytes(start));
  if (size > max_response_size) {
    return fail(Fault::Limit, "its response of {} MiB is past the limit of {} MiB", size / mib,
                max_response_size / mib);
  }
  if (size >= field.size()) SLUICE_TRY(stream_.read(field, timeout));
  if (size < field.size() || load_big_endian<std::int32_t>(field.data()) != correlation_id_) {
    if (greeting) return not_kafka(Bytes(start));
    return fail(Fault::Unavailable, "its response is not to the request that was sent");
  }
  if (admit_) SLUICE_TRY(admit_(size));
  into.reserve(size);
  std::ranges::copy(field, into.data());
  SLUICE_TRY(stream_.read(std::span(into.data(), size).subspan(field.size()), timeout));
  return Bytes(into.data(), size);
}

Result<wire::Version> BrokerConnection::common_version(wire::ApiKey key, VersionRange ours) const {
  const std::string_view api = wire::find_api(key)->name;
  const auto found = versions_.find(key);
  if (found == versions_.end()) return fail(Fault::Unsupported, "it serves no {} requests", api);
  const VersionRange theirs = found->second;
  const wire::Version last = std::min(ours.last, theirs.last);
  if (last < std::max(ours.first, theirs.first)) {
    return fail(Fault::Unsupported, "it speaks {} versions {} to {}, and {} to {} are needed", api,
                theirs.first, theirs.last, ours.first, ours.last);
  }
  return last;
}

Error BrokerConnection::named(const Error& error) const {
  return error.within("broker " + peer_.address.to_string());
}

}  // namespace sluice::client
