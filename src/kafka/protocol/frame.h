#pragma once

#include <cstdint>
#include <string>

#include "base/core/bytes.h"
#include "sluice/result.h"
#include "sluice/wire/header.h"
#include "sluice/wire/message.h"

// On a connection, each message is a frame: a four-byte size, a header, then the body. The header's
// own version follows from the API and its version.

namespace sluice::wire {

/// Appends a header. In every function of this file, an unknown API is `Fault::Unsupported`.
Result<> encode_header(const RequestHeader& header, std::string& out);
Result<> encode_header(const ResponseHeader& header, ApiKey key, Version version, std::string& out);

/// Reads the header of a frame whose size has been taken off, and returns the body.
Result<Bytes> decode_header(Bytes frame, RequestHeader& header);
Result<Bytes> decode_header(Bytes frame, ApiKey key, Version version, ResponseHeader& header);

/// Appends a whole request frame, size included.
template <Message Request>
Result<> encode_request(const Request& request, Version version, std::int32_t correlation_id,
                        std::string_view client_id, std::string& out) {
  const std::size_t start = out.size();
  append_big_endian<std::int32_t>(out, 0);
  SLUICE_TRY(
      encode_header({Request::api_key, version, correlation_id, std::string(client_id)}, out));
  SLUICE_TRY(encode(request, version, out));
  store_big_endian(out.data() + start, static_cast<std::int32_t>(out.size() - start - 4));
  return {};
}

/// Decodes a response frame whose size has been taken off, and returns its correlation id.
template <Message Response>
Result<std::int32_t> decode_response(Bytes frame, Version version, Response& response) {
  ResponseHeader header;
  const Bytes body = SLUICE_TRY(decode_header(frame, Response::api_key, version, header));
  // A broker refuses an ApiVersions request that is too new for it in version 0.
  const bool refused = Response::api_key == ApiKey::ApiVersions && body.size() >= 2 &&
                       ErrorCode{load_big_endian<std::int16_t>(std::to_address(body.begin()))} ==
                           ErrorCode::UnsupportedVersion;
  SLUICE_TRY(decode(body, refused ? Version{0} : version, response));
  return header.correlation_id;
}

}  // namespace sluice::wire
