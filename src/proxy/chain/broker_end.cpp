#include "proxy/chain/broker_end.h"

#include <algorithm>

#include "proxy/chain/served.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/metadata.h"
#include "sluice/wire/messages/sasl_authenticate.h"
#include "sluice/wire/messages/sasl_handshake.h"

namespace sluice::proxy {
namespace {

using wire::ApiKey;
using wire::ErrorCode;

constexpr std::int32_t max_correlation_id = 1 << 30;
constexpr std::size_t version_at = size_prefix + 2;

/// A broker refuses an ApiVersions that is too new with a version 0 response, but not every broker
/// lays that response out correctly.
Result<wire::ApiVersionsResponse*> decode_versions(Frame& frame) {
  const Bytes body = Bytes(frame.bytes).substr(frame.body_at);
  if (body.size() < 2 ||
      ErrorCode{load_big_endian<std::int16_t>(&body[0])} != ErrorCode::UnsupportedVersion) {
    return frame.decode_as<wire::ApiVersionsResponse>();
  }
  auto refusal = std::make_shared<wire::ApiVersionsResponse>();
  if (!wire::decode(body, 0, *refusal)) *refusal = {.error_code = ErrorCode::UnsupportedVersion};
  frame.exchange.version = 0;
  frame.body = refusal;
  return refusal.get();
}

}  // namespace

Result<std::string> BrokerEnd::send(FramePtr request) {
  if (is_sasl(request->key())) SLUICE_TRY(watch_request(*request));
  last_id_ = last_id_ % max_correlation_id + 1;
  std::string bytes = SLUICE_TRY(request->finish(last_id_));
  // SaslHandshake v0 and v1 look the same, and after v1 the broker takes tokens in SaslAuthenticate
  // requests.
  if (request->key() == ApiKey::SaslHandshake)
    store_big_endian<wire::Version>(bytes.data() + version_at, 1);
  if (request->exchange.expects_response)
    sent_.emplace_back(last_id_, std::move(request->exchange));
  return bytes;
}

Result<FramePtr> BrokerEnd::receive(std::string bytes) {
  if (bytes.size() < size_prefix + sizeof last_id_) {
    return fail(Fault::Corrupt, "a frame of {} bytes is too short for a response",
                bytes.size() - size_prefix);
  }
  const auto id = load_big_endian<std::int32_t>(bytes.data() + size_prefix);
  const auto found = std::ranges::find(sent_, id, &Sent::correlation_id);
  if (found == sent_.end()) return fail(Fault::Corrupt, "no request has the correlation id {}", id);
  InFlight exchange = std::move(found->exchange);
  sent_.erase(found);
  FramePtr response = SLUICE_TRY(Frame::response(std::move(bytes), std::move(exchange)));
  SLUICE_TRY(watch_response(*response));
  return response;
}

Result<> BrokerEnd::watch_request(Frame& request) {
  if (sasl_unanswered_) return fail(Fault::Invalid, "two SASL requests are under way at once");
  sasl_unanswered_ = true;
  if (request.key() == ApiKey::SaslHandshake) {
    mechanism_ = SLUICE_TRY(request.decode_as<wire::SaslHandshakeRequest>())->mechanism;
  } else {
    login_.sent(SLUICE_TRY(request.decode_as<wire::SaslAuthenticateRequest>())->auth_bytes);
  }
  return {};
}

Result<> BrokerEnd::watch_response(Frame& response) {
  if (is_sasl(response.key())) sasl_unanswered_ = false;
  switch (response.key()) {
    case ApiKey::ApiVersions:
      return narrow_versions(response);
    case ApiKey::Metadata:
      topics_.learn(*SLUICE_TRY(response.decode_as<wire::MetadataResponse>()));
      return {};
    case ApiKey::SaslHandshake:
      if (SLUICE_TRY(response.decode_as<wire::SaslHandshakeResponse>())->error_code ==
          ErrorCode::None) {
        login_.begin(mechanism_);
      }
      return {};
    case ApiKey::SaslAuthenticate: {
      const auto* const body = SLUICE_TRY(response.decode_as<wire::SaslAuthenticateResponse>());
      login_.answered(body->error_code == ErrorCode::None, body->auth_bytes);
      return {};
    }
    default:
      return {};
  }
}

Result<> BrokerEnd::narrow_versions(Frame& response) {
  wire::ApiVersionsResponse& body = *SLUICE_TRY(decode_versions(response));
  response.body_edited = true;
  decltype(versions_) shared;
  shared.reserve(body.api_keys.size());
  for (auto& offer : std::exchange(body.api_keys, {})) {
    const wire::Api* const api = find_served(ApiKey{offer.api_key});
    if (api == nullptr) continue;
    const wire::Versions ours = api->request->versions;
    const wire::Versions both{std::max(offer.min_version, ours.first),
                              std::min(offer.max_version, ours.last)};
    if (both.first > both.last) continue;
    shared.emplace_back(api->key, both);
    // Unless Produce seems to start at version 0, librdkafka before 2.11.1 does not compress.
    if (api->key != ApiKey::Produce) offer.min_version = both.first;
    offer.max_version = both.last;
    body.api_keys.push_back(std::move(offer));
  }
  if (body.error_code == ErrorCode::None) {
    versions_ = std::move(shared);
    knows_versions_ = true;
  }
  return {};
}

std::optional<wire::Versions> BrokerEnd::versions(ApiKey key) const {
  for (const auto& [its_key, range] : versions_) {
    if (its_key == key) return range;
  }
  return std::nullopt;
}

}  // namespace sluice::proxy
