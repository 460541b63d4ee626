#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/protobuf/plan.h"
#include "formats/schema/writer.h"

namespace sluice::protobuf {

/// The fields of a `Timestamp` or a `Duration`.
struct Time {
  std::int64_t seconds = 0;
  std::int32_t nanos = 0;
};

inline constexpr std::string_view timestamp_alphabet = "0123456789-T:.Z";
inline constexpr std::string_view duration_alphabet = "0123456789-.s";

/// Each writes a quoted string, with 0, 3, 6 or 9 decimals. False, with nothing written, for a time
/// outside the type's range.
bool write_timestamp(schema::Writer& out, Time time);
bool write_duration(schema::Writer& out, Time time);

inline bool write_time(schema::Writer& out, JsonForm form, Time time) {
  return form == JsonForm::Timestamp ? write_timestamp(out, time) : write_duration(out, time);
}

/// Reads an ISO 8601 time that has seconds and a zone.
std::optional<Time> parse_timestamp(std::string_view text);
/// Reads a count of seconds, such as `-1.5s`.
std::optional<Time> parse_duration(std::string_view text);

/// A `FieldMask` stores its paths in snake case and shows them in camel case.
void append_camel_case(std::string& out, std::string_view path);
std::string snake_case(std::string_view path);

}  // namespace sluice::protobuf
