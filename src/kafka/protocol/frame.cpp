#include "kafka/protocol/frame.h"

#include <limits>
#include <utility>

#include "kafka/protocol/layout.h"
#include "kafka/protocol/reader.h"
#include "kafka/protocol/tags.h"

namespace sluice::wire {
namespace {

Result<bool> request_has_tags(ApiKey key, Version version) {
  const Api* api = find_api(key);
  if (api == nullptr) return fail(Fault::Unsupported, "API {} is unknown", std::to_underlying(key));
  return version >= api->request->first_flexible_version;
}

/// A client must be able to read an ApiVersions response before it knows the broker's versions.
Result<bool> response_has_tags(ApiKey key, Version version) {
  return key == ApiKey::ApiVersions ? false : request_has_tags(key, version);
}

Result<Bytes> read_to_body(Reader& reader, bool has_tags, UnknownTags& tags) {
  tags = has_tags ? read_tags(reader) : UnknownTags();
  if (!reader.ok()) return fail(Fault::Corrupt, "a header is corrupt: {}", reader.failure());
  return reader.rest();
}

}  // namespace

Result<> encode_header(const RequestHeader& header, std::string& out) {
  const bool has_tags = SLUICE_TRY(request_has_tags(header.api_key, header.api_version));
  const auto length = header.client_id ? std::ssize(*header.client_id) : -1;
  if (length > std::numeric_limits<std::int16_t>::max()) {
    return fail(Fault::Limit, "the client id is too long");
  }
  append_big_endian(out, std::to_underlying(header.api_key));
  append_big_endian(out, header.api_version);
  append_big_endian(out, header.correlation_id);
  append_big_endian(out, static_cast<std::int16_t>(length));
  if (header.client_id) out += *header.client_id;
  if (has_tags) append_tags(out, header.unknown_tags);
  return {};
}

Result<> encode_header(const ResponseHeader& header, ApiKey key, Version version,
                       std::string& out) {
  const bool has_tags = SLUICE_TRY(response_has_tags(key, version));
  append_big_endian(out, header.correlation_id);
  if (has_tags) append_tags(out, header.unknown_tags);
  return {};
}

Result<Bytes> decode_header(Bytes frame, RequestHeader& header) {
  Reader reader(frame);
  header.api_key = ApiKey{reader.integer<std::int16_t>()};
  header.api_version = reader.integer<Version>();
  header.correlation_id = reader.integer<std::int32_t>();
  header.client_id.reset();
  if (const auto length = reader.integer<std::int16_t>(); length >= 0) {
    header.client_id = reader.take(static_cast<std::size_t>(length));
  }
  const bool has_tags = SLUICE_TRY(request_has_tags(header.api_key, header.api_version));
  return read_to_body(reader, has_tags, header.unknown_tags);
}

Result<Bytes> decode_header(Bytes frame, ApiKey key, Version version, ResponseHeader& header) {
  const bool has_tags = SLUICE_TRY(response_has_tags(key, version));
  Reader reader(frame);
  header.correlation_id = reader.integer<std::int32_t>();
  return read_to_body(reader, has_tags, header.unknown_tags);
}

}  // namespace sluice::wire
