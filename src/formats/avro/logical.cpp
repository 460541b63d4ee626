#include "formats/avro/logical.h"

#include <array>
#include <limits>

#include "base/core/iso_time.h"
#include "base/core/strings.h"
#include "base/core/uuid.h"
#include "base/text/utf8.h"
#include "formats/avro/binary.h"
#include "formats/schema/writer.h"

namespace sluice::avro {
namespace {

using Wide = __int128;

/// Months, days and milliseconds.
using Duration = std::array<std::uint32_t, 3>;

constexpr std::int64_t seconds_a_day = 86'400;

/// From 0000-01-01 to 9999-12-31.
constexpr bool has_date(std::int64_t day) { return day >= -719'528 && day <= 2'932'896; }

constexpr std::int64_t ticks_a_second(int scale) {
  return scale == 3 ? 1'000 : scale == 6 ? 1'000'000 : 1'000'000'000;
}

/// A template, so that the divisions are by constants.
template <int Scale>
void show_ticks(Logical logical, std::int64_t value, schema::Writer& out) {
  constexpr std::int64_t second = ticks_a_second(Scale);
  constexpr std::int64_t whole_day = seconds_a_day * second;
  std::int64_t day = value / whole_day;
  std::int64_t ticks = value % whole_day;
  if (ticks < 0) {
    --day;
    ticks += whole_day;
  }
  const bool dated = logical != Logical::Time;
  if (dated ? !has_date(day) : day != 0) return out.integer(value);
  if (dated) schema::write_date(out, day);
  schema::write_clock(out, dated ? 'T' : '"', static_cast<std::uint32_t>(ticks / second));
  schema::write_digits(out, '.', static_cast<std::uint32_t>(ticks % second), Scale);
  if (logical == Logical::Timestamp) out.raw('Z');
  out.raw('"');
}

/// Takes an ISO 8601 duration apart from the left. After a mistake it goes on, and `done` is false.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool skip(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(bool condition) { sound_ = sound_ && condition; }

  [[nodiscard]] bool done() const { return sound_ && rest_.empty(); }

  /// The count of a duration's `unit` if that comes next, and otherwise 0. Seconds, which may have
  /// a fraction, are given in milliseconds.
  Wide amount(char unit) {
    Scanner ahead = *this;
    Wide count = parse_integer<std::uint64_t>(ahead.digits()).value_or(~std::uint64_t{0});
    if (unit == 'S') count = count * 1000 + ahead.fraction(3);
    if (!ahead.skip(unit)) return 0;
    *this = ahead;
    return count;
  }

 private:
  std::string_view digits() {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(run.size());
    expect(!run.empty());
    return run;
  }

  std::int64_t fraction(int scale) {
    if (!skip('.')) return 0;
    std::string run(digits());
    expect(run.find_first_not_of('0', scale) == std::string::npos);
    run.resize(scale, '0');
    return parse_integer<std::int64_t>(run).value_or(0);
  }

  std::string_view rest_;
  bool sound_ = true;
};

}  // namespace

void show_time(const AvroType& type, std::int64_t value, schema::Writer& out) {
  if (type.scale == 3) return show_ticks<3>(type.logical, value, out);
  if (type.scale == 6) return show_ticks<6>(type.logical, value, out);
  if (type.scale == 9) return show_ticks<9>(type.logical, value, out);
  if (!has_date(value)) return out.integer(value);
  schema::write_date(out, value);
  out.raw('"');
}

std::optional<std::int64_t> parse_time(const AvroType& type, std::string_view text) {
  const bool is_clock = type.logical == Logical::Time;
  const std::string whole = (is_clock ? "1970-01-01T" : "") + std::string(text);
  const auto time = IsoTime::parse(whole);
  if (!time || time->zone.has_value() != (type.logical == Logical::Timestamp)) return std::nullopt;
  if (type.logical == Logical::Date) {
    if (time->smallest != IsoTime::Unit::Day) return std::nullopt;
    return time->seconds() / seconds_a_day;
  }
  const auto ticks = time->ticks(type.scale);
  if (!ticks || time->smallest < IsoTime::Unit::Minute) return std::nullopt;
  const Wide value = Wide{time->seconds()} * ticks_a_second(type.scale) + *ticks;
  if (value != static_cast<std::int64_t>(value)) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

void show_duration(Bytes bytes, schema::Writer& out) {
  const auto [months, days, milliseconds] = load<Duration>(bytes);
  out.raw("\"P");
  out.integer(months);
  out.raw('M');
  out.integer(days);
  out.raw("DT");
  out.integer(milliseconds / 1000);
  schema::write_digits(out, '.', milliseconds % 1000, 3);
  out.raw("S\"");
}

std::optional<std::string> parse_duration(std::string_view text) {
  Scanner scanner(text);
  scanner.expect(scanner.skip('P') && !text.ends_with('P') && !text.ends_with('T'));
  Wide months = scanner.amount('Y') * 12;
  months += scanner.amount('M');
  Wide days = scanner.amount('W') * 7;
  days += scanner.amount('D');
  Wide milliseconds = 0;
  if (scanner.skip('T')) {
    milliseconds += scanner.amount('H') * 3'600'000;
    milliseconds += scanner.amount('M') * 60'000;
    milliseconds += scanner.amount('S');
  }
  scanner.expect((months | days | milliseconds) <= std::numeric_limits<std::uint32_t>::max());
  if (!scanner.done()) return std::nullopt;
  std::string bytes;
  for (const Wide count : {months, days, milliseconds}) {
    append_stored(bytes, static_cast<std::uint32_t>(count));
  }
  return bytes;
}

void show_uuid(Bytes bytes, schema::Writer& out) {
  out.raw('"');
  out.raw(std::string_view(spell_uuid(bytes)));
  out.raw('"');
}

void show_bytes(Bytes bytes, std::string& scratch, schema::Writer& out) {
  scratch.clear();
  for (const char byte : bytes) text::append_utf8(scratch, static_cast<std::uint8_t>(byte));
  out.string(scratch);
}

std::optional<std::string> parse_bytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const text::CodePoint next = text::decode_utf8(text);
    if (next.value > 0xFF) return std::nullopt;
    bytes += static_cast<char>(next.value);
    text.remove_prefix(next.size);
  }
  return bytes;
}

std::string_view alphabet_of(const AvroType& type) {
  switch (type.logical) {
    case Logical::Date:
    case Logical::Time:
    case Logical::Timestamp:
    case Logical::LocalTimestamp:
      return "0123456789-:.TZ";
    case Logical::Duration:
      return "0123456789.PMDTS";
    case Logical::Uuid:
      return type.kind == AvroKind::Fixed ? "0123456789abcdef-" : "";
    case Logical::None:
    case Logical::Decimal:
    case Logical::BigDecimal:
      break;
  }
  return {};
}

}  // namespace sluice::avro
