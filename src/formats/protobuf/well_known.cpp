#include "formats/protobuf/well_known.h"

#include <chrono>
#include <cstdlib>

#include "base/core/ascii.h"
#include "base/core/strings.h"
#include "formats/schema/writer.h"

namespace sluice::protobuf {
namespace {

namespace chrono = std::chrono;

constexpr std::int32_t billion = 1'000'000'000;
constexpr std::int64_t year_1 = -62'135'596'800;
constexpr std::int64_t year_10000 = 253'402'300'800;
constexpr std::int64_t longest_duration = 315'576'000'000;

/// Whether `text` starts like `pattern`, in which 9 is any digit.
bool starts_like(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text.substr(0, pattern.size()), pattern, [](char c, char wanted) {
    return wanted == '9' ? is_digit(c) : c == wanted;
  });
}

/// The nanoseconds of nothing, or of a point and one to nine digits.
std::optional<std::int32_t> parse_fraction(std::string_view text) {
  if (text.empty()) return 0;
  if (!starts_like(text, ".9") || text.size() > 10) return std::nullopt;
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
  constexpr std::string_view pattern = "9999-99-99T99:99:99";
  const std::string upper = ascii_upper(text);
  text = upper;
  const std::size_t zone_start = text.find_first_of("Z+-", pattern.size());
  if (!starts_like(text, pattern) || zone_start == std::string_view::npos) return std::nullopt;
  const auto number = [&](std::size_t at, std::size_t size = 2) {
    return *parse_integer<int>(text.substr(at, size));
  };

  std::int64_t offset = 0;
  if (const std::string_view zone = text.substr(zone_start); zone != "Z") {
    if (zone.size() != 6 || !(starts_like(zone, "+99:99") || starts_like(zone, "-99:99"))) {
      return std::nullopt;
    }
    const int hours = number(zone_start + 1);
    const int minutes = number(zone_start + 4);
    if (hours > 23 || minutes > 59) return std::nullopt;
    offset = std::int64_t{zone.front() == '-' ? -60 : 60} * (hours * 60 + minutes);
  }
  const auto nanos = parse_fraction(text.substr(pattern.size(), zone_start - pattern.size()));
  const auto date = chrono::year(number(0, 4)) / number(5) / number(8);
  if (!nanos || !date.ok() || number(11) > 23 || number(14) > 59 || number(17) > 59) {
    return std::nullopt;
  }
  const chrono::sys_seconds moment = chrono::sys_days(date) + chrono::hours(number(11)) +
                                     chrono::minutes(number(14)) + chrono::seconds(number(17));
  const std::int64_t seconds = moment.time_since_epoch().count() - offset;
  if (seconds < year_1 || seconds >= year_10000) return std::nullopt;
  return Time{seconds, *nanos};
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
