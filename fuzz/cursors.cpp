// A cursor: both as it is typed, and as the bytes inside one with the right checksum.

#include <isa-l/crc.h>

#include "base/core/base64.h"
#include "engine/query/cursor.h"
#include "fuzz.h"

namespace sluice::fuzz {
namespace {

void check(Bytes text) {
  const auto cursor = query::decode_cursor(text);
  if (!cursor) return;
  const auto again = query::decode_cursor(query::encode_cursor(*cursor));
  require(again && *again == *cursor);
}

}  // namespace

void run(Bytes input) {
  check(input);
  std::string bytes(input);
  const auto* const start = reinterpret_cast<const unsigned char*>(bytes.data());
  append_big_endian(bytes, crc32_gzip_refl(0, start, bytes.size()));
  check("c1." + base64_encode(bytes, Base64::Url));
}

}  // namespace sluice::fuzz
