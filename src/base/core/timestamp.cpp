#include "base/core/timestamp.h"

#include <array>
#include <chrono>
#include <ctime>
#include <optional>

#include "base/core/iso_time.h"
#include "base/core/strings.h"
#include "base/core/time_range.h"
#include "base/core/units.h"

namespace sluice {
namespace {

namespace chrono = std::chrono;

/// Which millisecond of the day, hour, minute or second a time stands for.
enum class Edge { First, Last };

std::optional<Timestamp> parse_iso(std::string_view text, Edge edge) {
  auto time = IsoTime::parse(text);
  if (!time) return std::nullopt;
  // The length of the smallest unit that is written. A day has none, as clocks change on some.
  const auto unit = static_cast<std::size_t>(time->smallest);
  const Timestamp length =
      time->fraction.empty() ? std::array{0, 3'600'000, 60'000, 1000}[unit] : 1;
  if (length == 0 && edge == Edge::Last) ++time->fields.tm_mday;
  std::string milliseconds(time->fraction);
  milliseconds.resize(3, '0');
  const Timestamp seconds = time->zone ? time->seconds() : std::mktime(&time->fields);
  return seconds * 1000 + std::stoi(milliseconds) + (edge == Edge::Last ? length - 1 : 0);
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

Result<Timestamp> parse_start_time(std::string_view text, Timestamp now) {
  text = trim(text);
  if (text.size() == 10 && text.find_first_not_of("0123456789") == std::string_view::npos) {
    return fail(Fault::Invalid,
                "a number of ten digits looks like epoch seconds: add 000 to give milliseconds");
  }
  return parse_time(text, now);
}

Result<Timestamp> parse_end_time(std::string_view text, Timestamp now) {
  if (const auto time = parse_iso(trim(text), Edge::Last)) return *time;
  return parse_start_time(text, now);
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
