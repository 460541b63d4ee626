#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "formats/avro/schema.h"
#include "formats/schema/writer.h"

/// Avro's logical types and bytes, which JSON shows as computed text: `show_` writes that text, and
/// `parse_` reads it back.
namespace sluice::avro {

/// Writes a date, time or timestamp as an ISO 8601 string with all the digits of its unit. A time
/// outside the day, or a year outside 0000 to 9999, shows as the bare number.
void show_time(const AvroType& type, std::int64_t value, schema::Writer& out);

/// Reads an ISO 8601 date, time or timestamp. It also takes zones other than UTC, a space for the
/// `T`, and fewer digits. Nothing when `type` cannot hold the time exactly.
std::optional<std::int64_t> parse_time(const AvroType& type, std::string_view text);

/// Writes a duration's twelve bytes as `"P14M3DT4.500S"`. The three counts are independent, so none
/// is carried over.
void show_duration(Bytes bytes, schema::Writer& out);

/// The twelve bytes of an ISO 8601 duration, which may also have years, weeks, hours and minutes.
std::optional<std::string> parse_duration(std::string_view text);

void show_uuid(Bytes bytes, schema::Writer& out);

/// Writes a string with one code point for each byte. Overwrites `scratch`.
void show_bytes(Bytes bytes, std::string& scratch, schema::Writer& out);
std::optional<std::string> parse_bytes(std::string_view text);

/// Every character of the computed strings that `type` shows. Empty when it has none.
std::string_view alphabet_of(const AvroType& type);

}  // namespace sluice::avro
