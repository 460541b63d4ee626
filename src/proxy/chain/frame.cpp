#include "proxy/chain/frame.h"

#include <limits>

#include "kafka/protocol/frame.h"
#include "kafka/protocol/reader.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/produce.h"

namespace sluice::proxy {
namespace {

using wire::ApiKey;

/// Whether a Produce has acks other than 0. It reads no further than that field.
Result<bool> wants_acknowledgement(Bytes body, wire::Version version) {
  wire::Reader reader(body);
  const std::int64_t id_size = version >= wire::ProduceRequest::first_flexible_version
                                   ? std::int64_t{reader.unsigned_varint()} - 1
                                   : reader.integer<std::int16_t>();
  if (id_size > 0) reader.take(static_cast<std::size_t>(id_size));
  const auto acks = reader.integer<std::int16_t>();
  if (!reader.ok())
    return fail(Fault::Corrupt, "a ProduceRequest is corrupt: {}", reader.failure());
  return acks != 0;
}

/// A refusal of ApiVersions is in version 0, whatever was asked.
wire::Version version_to_write(const Frame& frame) {
  const bool refusal =
      frame.side == Direction::Response && frame.key() == ApiKey::ApiVersions &&
      static_cast<const wire::ApiVersionsResponse*>(frame.body.get())->error_code ==
          wire::ErrorCode::UnsupportedVersion;
  return refusal ? wire::Version{0} : frame.exchange.version;
}

}  // namespace

Result<FramePtr> Frame::request(std::string bytes, const wire::Api& api) {
  auto frame = std::make_unique<Frame>();
  frame->bytes = std::move(bytes);
  const Bytes body = SLUICE_TRY(
      wire::decode_header(Bytes(frame->bytes).substr(size_prefix), frame->request_header));
  frame->body_at = frame->bytes.size() - body.size();
  InFlight& exchange = frame->exchange;
  exchange.api = &api;
  exchange.version = frame->request_header.api_version;
  exchange.correlation_id = frame->request_header.correlation_id;
  if (api.key == ApiKey::Produce) {
    exchange.expects_response = SLUICE_TRY(wants_acknowledgement(body, exchange.version));
  }
  return frame;
}

Result<FramePtr> Frame::response(std::string bytes, InFlight exchange) {
  auto frame = std::make_unique<Frame>(Direction::Response, std::move(exchange), std::move(bytes));
  const Bytes body =
      SLUICE_TRY(wire::decode_header(Bytes(frame->bytes).substr(size_prefix), frame->key(),
                                     frame->exchange.version, frame->response_header));
  frame->body_at = frame->bytes.size() - body.size();
  frame->response_header.correlation_id = frame->exchange.correlation_id;
  return frame;
}

FramePtr Frame::made(Direction side, InFlight exchange, std::shared_ptr<void> body) {
  auto frame = std::make_unique<Frame>(side, std::move(exchange));
  frame->request_header = {frame->key(), frame->exchange.version, frame->exchange.correlation_id};
  frame->response_header.correlation_id = frame->exchange.correlation_id;
  frame->body = std::move(body);
  frame->body_edited = true;
  return frame;
}

Result<void*> Frame::decode() {
  if (!body) {
    auto decoded = layout().make();
    SLUICE_TRY(wire::decode_message(layout(), Bytes(bytes).substr(body_at), exchange.version,
                                    decoded.get()));
    body = std::move(decoded);
  }
  return body.get();
}

Result<std::string> Frame::finish(std::int32_t correlation_id) {
  const bool is_request = side == Direction::Request;
  if (!body_edited && !header_edited) {
    store_big_endian(bytes.data() + size_prefix + (is_request ? 4 : 0), correlation_id);
    return std::move(bytes);
  }
  if (is_request && body_edited && key() == ApiKey::Produce &&
      (static_cast<const wire::ProduceRequest*>(body.get())->acks != 0) !=
          exchange.expects_response) {
    return fail(Fault::Invalid, "a filter changed whether a Produce is to be answered");
  }

  std::size_t likely = bytes.size();
  std::size_t replacements = 0;
  for (const std::string& piece : kept) replacements += piece.size();
  if (replacements > 0) likely = replacements;
  std::string out;
  out.reserve(likely + likely / 16 + 256);
  out.append(size_prefix, '\0');
  if (is_request) {
    request_header.api_key = key();
    request_header.api_version = exchange.version;
    request_header.correlation_id = correlation_id;
    SLUICE_TRY(wire::encode_header(request_header, out));
  } else {
    response_header.correlation_id = correlation_id;
    SLUICE_TRY(wire::encode_header(response_header, key(), exchange.version, out));
  }
  if (body_edited) {
    SLUICE_TRY(wire::encode_message(layout(), body.get(), version_to_write(*this), out));
  } else {
    out.append(bytes, body_at);
  }
  if (out.size() > std::numeric_limits<std::int32_t>::max()) {
    return fail(Fault::Limit, "a filter made a {} too large for a frame", layout().name);
  }
  store_big_endian(out.data(), static_cast<std::int32_t>(out.size() - size_prefix));
  return out;
}

}  // namespace sluice::proxy
