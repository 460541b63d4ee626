#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string_view>

namespace sluice {

/// An ISO 8601 date, and as much of a time and a zone as was written after it.
struct IsoTime {
  enum class Unit { Day, Hour, Minute, Second };

  /// Reads "2025-10-09T08:53:20.119+02:00". It may stop after the day, the hour or the minute, and
  /// a space may stand for the `T`.
  static std::optional<IsoTime> parse(std::string_view text);

  /// Since 1970. A time with no zone counts as UTC.
  [[nodiscard]] std::int64_t seconds() const;
  /// The fraction in units of its `digits`th digit. Nothing if that would round it, or if it is
  /// not a fraction of a second that Avro and Protobuf can count: they have no leap seconds.
  [[nodiscard]] std::optional<std::int64_t> ticks(std::size_t digits) const;

  std::tm fields{};
  /// The last one that was written.
  Unit smallest = Unit::Day;
  /// The digits after the point, as a view of the text.
  std::string_view fraction;
  /// Minutes east of UTC.
  std::optional<int> zone;
};

}  // namespace sluice
