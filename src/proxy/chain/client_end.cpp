#include "proxy/chain/client_end.h"

#include <algorithm>

#include "kafka/protocol/reader.h"
#include "proxy/chain/served.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/sasl_authenticate.h"
#include "sluice/wire/messages/sasl_handshake.h"

namespace sluice::proxy {

using wire::ApiKey;
using wire::ErrorCode;

Result<FramePtr> ClientEnd::admit(std::string bytes) {
  const Bytes content = Bytes(bytes).substr(size_prefix);
  if (bare_tokens_) return enter(wrap_token(content));

  wire::Reader reader(content);
  const auto key = ApiKey{reader.integer<std::int16_t>()};
  const auto version = reader.integer<wire::Version>();
  const auto correlation_id = reader.integer<std::int32_t>();
  if (!reader.ok()) {
    return fail(Fault::Corrupt, "a frame of {} bytes is too short for a request", content.size());
  }
  const wire::Api* const api = find_served(key);
  if (api == nullptr) {
    const std::string_view name = wire::name_of(key);
    return name.empty() ? fail(Fault::Unsupported, "API {} is unknown", std::to_underlying(key))
                        : fail(Fault::Unsupported, "{} is only for controllers", name);
  }
  if (key == ApiKey::ApiVersions && !api->request->versions.contains(version)) {
    return refuse_api_versions(correlation_id);
  }
  SLUICE_TRY(wire::check_version(*api->request, version));
  FramePtr request = enter(SLUICE_TRY(Frame::request(std::move(bytes), *api)));
  if (key == ApiKey::SaslHandshake && version == 0) return check_handshake(std::move(request));
  return request;
}

bool ClientEnd::has_to_wait(Bytes frame) const {
  if (turns_.empty()) return false;
  return logging_in_ ||
         is_sasl(ApiKey{wire::Reader(frame.substr(size_prefix)).integer<std::int16_t>()});
}

FramePtr ClientEnd::enter(FramePtr request) {
  request->exchange.number = ++requests_;
  if (request->exchange.expects_response) turns_.push_back({requests_});
  logging_in_ = is_sasl(request->key());
  return request;
}

Result<FramePtr> ClientEnd::answer_here(FramePtr request, std::shared_ptr<void> response) {
  SLUICE_TRY(
      answer(Frame::made(Direction::Response, std::move(request->exchange), std::move(response))));
  return nullptr;
}

Result<FramePtr> ClientEnd::refuse_api_versions(std::int32_t correlation_id) {
  using Response = wire::ApiVersionsResponse;
  InFlight exchange{.api = wire::find_api(Response::api_key), .correlation_id = correlation_id};
  auto refusal = std::make_shared<Response>(ErrorCode::UnsupportedVersion);
  refusal->api_keys.push_back(
      {std::to_underlying(Response::api_key), Response::min_version, Response::max_version});
  return answer_here(enter(Frame::made(Direction::Request, std::move(exchange), nullptr)),
                     std::move(refusal));
}

/// For SaslHandshake v0. Nothing marks the last bare token, so the mechanism has to be one whose
/// end is known.
Result<FramePtr> ClientEnd::check_handshake(FramePtr request) {
  if (LoginWatch::follows(
          SLUICE_TRY(request->decode_as<wire::SaslHandshakeRequest>())->mechanism)) {
    return request;
  }
  request->exchange.close_reason =
      "version 0 of SaslHandshake works only with PLAIN, SCRAM and OAUTHBEARER; use a newer client";
  auto refusal = std::make_shared<wire::SaslHandshakeResponse>(ErrorCode::UnsupportedSaslMechanism);
  refusal->mechanisms = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"};
  return answer_here(std::move(request), std::move(refusal));
}

FramePtr ClientEnd::wrap_token(Bytes token) {
  return Frame::made(Direction::Request,
                     {.api = wire::find_api(ApiKey::SaslAuthenticate), .bare_token = true},
                     std::make_shared<wire::SaslAuthenticateRequest>(std::string(token)));
}

Result<ClientEnd::Reply> ClientEnd::unwrap_token(Frame& response) {
  const auto* const body = SLUICE_TRY(response.decode_as<wire::SaslAuthenticateResponse>());
  // A bare token has no room for an error.
  if (body->error_code != ErrorCode::None)
    return Reply{.close_reason = "the SASL login was refused"};
  bare_tokens_ = login_.under_way();
  Reply reply{.close_reason = response.exchange.close_reason};
  append_big_endian(reply.bytes, static_cast<std::int32_t>(body->auth_bytes.size()));
  reply.bytes += body->auth_bytes;
  return reply;
}

Result<> ClientEnd::answer(FramePtr response) {
  const InFlight& exchange = response->exchange;
  if (is_sasl(response->key())) logging_in_ = false;
  if (response->key() == ApiKey::SaslHandshake && exchange.version == 0) {
    bare_tokens_ = SLUICE_TRY(response->decode_as<wire::SaslHandshakeResponse>())->error_code ==
                   ErrorCode::None;
  }
  auto& reply = std::ranges::find(turns_, exchange.number, &Turn::number)->reply;
  if (exchange.bare_token) {
    reply = SLUICE_TRY(unwrap_token(*response));
  } else {
    std::string bytes = SLUICE_TRY(response->finish(exchange.correlation_id));
    reply = {std::move(bytes), exchange.close_reason};
  }
  reply_bytes_ += reply->bytes.size();
  return {};
}

std::optional<ClientEnd::Reply> ClientEnd::next_reply() {
  if (turns_.empty() || !turns_.front().reply) return std::nullopt;
  auto reply = std::move(turns_.front().reply);
  turns_.pop_front();
  reply_bytes_ -= reply->bytes.size();
  return reply;
}

}  // namespace sluice::proxy
