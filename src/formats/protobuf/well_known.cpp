#include "formats/protobuf/well_known.h"

#include <cstdlib>

#include "base/core/ascii.h"
#include "base/core/iso_time.h"
#include "base/core/strings.h"
#include "formats/schema/writer.h"

namespace sluice::protobuf {
namespace {

constexpr std::int32_t billion = 1'000'000'000;
constexpr std::int64_t year_1 = -62'135'596'800;
constexpr std::int64_t year_10000 = 253'402'300'800;
constexpr std::int64_t longest_duration = 315'576'000'000;

/// The nanoseconds of nothing, or of a point and one to nine digits.
std::optional<std::int32_t> parse_fraction(std::string_view text) {
  if (text.empty()) return 0;
  if (text.size() < 2 || text.size() > 10 || !is_digit(text[1])) return std::nullopt;
  return parse_integer<std::int32_t>(std::string(text.substr(1)).append(10 - text.size(), '0'));
}

}  // namespace

bool write_timestamp(schema::Writer& out, Time time) {
  if (time.seconds < year_1 || time.seconds >= year_10000) return false;
  if (time.nanos < 0 || time.nanos >= billion) return false;
  schema::write_instant(out, time.seconds, time.nanos);
  return true;
}

bool write_duration(schema::Writer& out, Time time) {
  if (time.seconds < -longest_duration || time.seconds > longest_duration) return false;
  if (time.nanos <= -billion || time.nanos >= billion) return false;
  const bool negative = time.seconds < 0 || time.nanos < 0;
  if (negative && (time.seconds > 0 || time.nanos > 0)) return false;
  out.raw(negative ? "\"-" : "\"");
  out.integer(std::abs(time.seconds));
  schema::write_fraction(out, std::abs(time.nanos));
  out.raw("s\"");
  return true;
}

std::optional<Time> parse_timestamp(std::string_view text) {
  const auto time = IsoTime::parse(text);
  if (!time || !time->zone || time->smallest != IsoTime::Unit::Second) return std::nullopt;
  const auto nanos = time->ticks(9);
  const std::int64_t seconds = time->seconds();
  if (!nanos || seconds < year_1 || seconds >= year_10000) return std::nullopt;
  return Time{seconds, static_cast<std::int32_t>(*nanos)};
}

std::optional<Time> parse_duration(std::string_view text) {
  if (!text.ends_with('s')) return std::nullopt;
  text.remove_suffix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  const auto seconds = parse_integer<std::int64_t>(whole);
  const auto nanos = parse_fraction(text.substr(whole.size()));
  if (!seconds || !nanos || *seconds < -longest_duration || *seconds > longest_duration) {
    return std::nullopt;
  }
  return Time{*seconds, text.starts_with('-') ? -*nanos : *nanos};
}

void append_camel_case(std::string& out, std::string_view path) {
  bool raises = false;
  for (const char c : path) {
    if (c != '_') out += raises && c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    raises = c == '_';
  }
}

std::string snake_case(std::string_view path) {
  std::string out;
  for (const char c : path) {
    if (c >= 'A' && c <= 'Z') out += '_';
    out += c;
  }
  return ascii_lower(out);
}

}  // namespace sluice::protobuf
