#include "base/core/timestamp.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <optional>

#include "base/core/ascii.h"
#include "base/core/strings.h"
#include "base/core/time_range.h"
#include "base/core/units.h"

namespace sluice {
namespace {

namespace chrono = std::chrono;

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

/// Which millisecond of the day, hour, minute or second a time stands for.
enum class Edge { First, Last };

std::optional<Timestamp> parse_iso(std::string_view text, Edge edge) {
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

  std::tm parts{.tm_isdst = -1};
  if (::strptime(head.c_str(), "%FT%T", &parts) != head.c_str() + head.size() ||
      parts.tm_sec > 60 ||
      !(chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday).ok()) {
    return std::nullopt;
  }

  // The length of the smallest unit that is written. A day has none, as clocks change on some.
  Timestamp length = std::array{0, 3'600'000, 60'000, 1000}[(size - date_size) / 3];
  if (length == 0 && edge == Edge::Last) ++parts.tm_mday;
  int milliseconds = 0;
  if (length > 0 && text.size() > 1 && (text[0] == '.' || text[0] == ',') && is_digit(text[1])) {
    length = 1;
    text.remove_prefix(1);
    for (int worth = 100; !text.empty() && is_digit(text[0]); worth /= 10, text.remove_prefix(1))
      milliseconds += (text[0] - '0') * worth;
  }

  if (text.starts_with(' ')) text.remove_prefix(1);
  const auto zone = text.empty() ? std::nullopt : parse_zone(text);
  if (!zone && !text.empty()) return std::nullopt;
  const Timestamp seconds = zone ? timegm(&parts) - Timestamp{*zone} * 60 : std::mktime(&parts);
  return seconds * 1000 + milliseconds + (edge == Edge::Last ? length - 1 : 0);
}

void append_digits(std::string& out, std::int64_t value, std::size_t width, char after) {
  out.append(width, '0');
  for (auto at = out.size(); value > 0; value /= 10)
    out[--at] = static_cast<char>('0' + value % 10);
  out += after;
}

}  // namespace

Timestamp current_time() {
  return chrono::floor<chrono::milliseconds>(chrono::system_clock::now().time_since_epoch())
      .count();
}

Result<Timestamp> parse_time(std::string_view text, Timestamp now) {
  text = trim(text);
  if (text == "now") return now;
  const auto number = parse_integer<Timestamp>(text);
  if (number && *number >= 0) return *number;
  if (!number && text.starts_with('-'))
    return now - SLUICE_TRY(parse_duration(text.substr(1))).count();
  if (const auto time = parse_iso(text, Edge::First)) return *time;
  return fail(
      Fault::Invalid,
      "expected a time such as 2025-10-09, 2025-10-09T08:53:20Z, epoch milliseconds or -15m");
}

Result<Timestamp> parse_end_time(std::string_view text, Timestamp now) {
  if (const auto time = parse_iso(trim(text), Edge::Last)) return *time;
  return parse_time(text, now);
}

Result<> check_time_range(std::optional<Timestamp> start, std::optional<Timestamp> end) {
  if (start && end && *start > *end)
    return fail(Fault::Invalid, "the start time is after the end time");
  return {};
}

void append_utc_time(std::string& out, Timestamp time) {
  constexpr Timestamp year_10000 = 253'402'300'800'000;
  if (time < 0 || time >= year_10000) {
    out += std::to_string(time);
    return;
  }
  const chrono::sys_time<chrono::milliseconds> moment{chrono::milliseconds(time)};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(moment - midnight);
  append_digits(out, static_cast<int>(date.year()), 4, '-');
  append_digits(out, static_cast<unsigned>(date.month()), 2, '-');
  append_digits(out, static_cast<unsigned>(date.day()), 2, 'T');
  append_digits(out, clock.hours().count(), 2, ':');
  append_digits(out, clock.minutes().count(), 2, ':');
  append_digits(out, clock.seconds().count(), 2, '.');
  append_digits(out, clock.subseconds().count(), 3, 'Z');
}

}  // namespace sluice
