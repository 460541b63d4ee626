#include "base/core/timestamp.h"

#include <chrono>
#include <ctime>
#include <optional>

#include "base/core/strings.h"
#include "base/core/time_range.h"
#include "base/core/units.h"

namespace sluice {
namespace {

namespace chrono = std::chrono;

/// Reads the parts of an ISO 8601 time, and remembers whether any was wrong.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  /// Takes one character if it is among `any`.
  bool take(std::string_view any) {
    if (rest_.empty() || !any.contains(rest_.front())) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void require(std::string_view any) { good_ = take(any) && good_; }

  int number(std::size_t digits, unsigned most) {
    const auto value = parse_integer<unsigned>(rest_.substr(0, digits));
    if (rest_.size() < digits || !value || *value > most) {
      good_ = false;
      return 0;
    }
    rest_.remove_prefix(digits);
    return static_cast<int>(*value);
  }

  /// A fraction of a second, cut to milliseconds.
  int milliseconds() {
    int total = number(1, 9) * 100;
    for (int worth = 10; at_digit(); worth /= 10) total += number(1, 9) * worth;
    return total;
  }

  /// The zone's minutes east of UTC, if one is written.
  std::optional<int> zone() {
    take(" ");
    if (take("Zz")) return 0;
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (!take("+-")) return std::nullopt;
    const int hours = number(2, 23);
    return sign * (hours * 60 + (take(":") || at_digit() ? number(2, 59) : 0));
  }

  [[nodiscard]] bool finished_well() const { return good_ && rest_.empty(); }

 private:
  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9';
  }

  std::string_view rest_;
  bool good_ = true;
};

/// Which millisecond of the day, hour, minute or second a time stands for.
enum class Edge { First, Last };

std::optional<Timestamp> parse_iso(std::string_view text, Edge edge) {
  TimeReader reader(text);
  const int year = reader.number(4, 9999);
  reader.require("-");
  const int month = reader.number(2, 12);
  reader.require("-");
  const int day = reader.number(2, 31);

  std::tm parts{.tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900, .tm_isdst = -1};
  int milliseconds = 0;
  // Of the smallest unit that is written. A day has none, as clocks change on some.
  Timestamp length = 0;
  if (reader.take("Tt ")) {
    parts.tm_hour = reader.number(2, 23);
    length = 3'600'000;
    if (reader.take(":")) {
      parts.tm_min = reader.number(2, 59);
      length = 60'000;
    }
    if (reader.take(":")) {
      parts.tm_sec = reader.number(2, 60);
      length = 1000;
    }
    if (reader.take(".,")) {
      milliseconds = reader.milliseconds();
      length = 1;
    }
  } else if (edge == Edge::Last) {
    ++parts.tm_mday;
  }
  const auto zone = reader.zone();
  if (!reader.finished_well() || !(chrono::year(year) / month / day).ok()) return std::nullopt;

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
