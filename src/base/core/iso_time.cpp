#include "base/core/iso_time.h"

#include <algorithm>
#include <chrono>
#include <string>

#include "base/core/ascii.h"
#include "base/core/strings.h"

namespace sluice {
namespace {

/// `text` with 0 for each digit.
std::string digit_pattern(std::string_view text) {
  std::string pattern(text);
  std::ranges::replace_if(pattern, is_digit, '0');
  return pattern;
}

/// The minutes east of UTC in "Z", "+02", "+0200" or "+02:00". `text` is not empty.
std::optional<int> parse_zone(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  const std::string pattern = digit_pattern(text.substr(1));
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  if (pattern != "00" && pattern != "0000" && pattern != "00:00") return std::nullopt;
  const auto number = [text](std::size_t at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; };
  const int minutes = pattern == "00" ? 0 : number(text.size() - 2);
  if (number(1) > 23 || minutes > 59) return std::nullopt;
  return (text[0] == '-' ? -1 : 1) * (number(1) * 60 + minutes);
}

}  // namespace

std::optional<IsoTime> IsoTime::parse(std::string_view text) {
  // `strptime` would take short fields and stray spaces, so the text is first held to this pattern.
  // It may stop after the day, the hour or the minute, and the pattern then supplies the rest.
  constexpr std::string_view full = "0000-00-00T00:00:00";
  constexpr std::size_t date_size = full.find('T');
  std::string head(text.substr(0, full.size()));
  if (head.size() > date_size && (head[date_size] == 't' || head[date_size] == ' '))
    head[date_size] = 'T';
  const std::string pattern = digit_pattern(head);
  const std::size_t size = std::ranges::mismatch(full, pattern).in1 - full.begin();
  if (size < date_size || (size - date_size) % 3 != 0) return std::nullopt;
  head.replace(size, full.size(), full.substr(size));
  text.remove_prefix(size);

  IsoTime time{.fields = {.tm_isdst = -1}, .smallest = static_cast<Unit>((size - date_size) / 3)};
  std::tm& fields = time.fields;
  if (::strptime(head.c_str(), "%FT%T", &fields) != head.c_str() + head.size() ||
      fields.tm_sec > 60 ||
      !(std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday).ok()) {
    return std::nullopt;
  }
  if (time.smallest != Unit::Day && text.size() > 1 && (text[0] == '.' || text[0] == ',') &&
      is_digit(text[1])) {
    time.fraction = text.substr(1, text.find_first_not_of("0123456789", 1) - 1);
    text.remove_prefix(1 + time.fraction.size());
  }
  if (text.empty()) return time;
  if (text.size() > 1 && text[0] == ' ') text.remove_prefix(1);
  time.zone = parse_zone(text);
  return time.zone ? std::optional(time) : std::nullopt;
}

std::int64_t IsoTime::seconds() const {
  // `timegm` would count the leap seconds of a zone such as right/UTC.
  const std::chrono::sys_days first(std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) /
                                    1);
  const std::int64_t day = first.time_since_epoch().count() + fields.tm_mday - 1;
  return ((day * 24 + fields.tm_hour) * 60 + fields.tm_min - zone.value_or(0)) * 60 + fields.tm_sec;
}

std::optional<std::int64_t> IsoTime::ticks(std::size_t digits) const {
  if (fields.tm_sec == 60 || (!fraction.empty() && smallest != Unit::Second) ||
      fraction.find_first_not_of('0', digits) != std::string_view::npos) {
    return std::nullopt;
  }
  std::string padded(fraction);
  padded.resize(digits, '0');
  return parse_integer<std::int64_t>(padded);
}

}  // namespace sluice
