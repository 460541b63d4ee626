#include "formats/avro/scalar.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/core/strings.h"
#include "base/core/uuid.h"
#include "base/json/number.h"
#include "formats/avro/binary.h"
#include "formats/avro/decimal.h"
#include "formats/avro/logical.h"

namespace sluice::avro {
namespace {

using json::Node;

/// The most symbols or branches that a message lists.
constexpr std::size_t most_listed = 12;

bool is_string(Node value) { return value.kind() == json::Kind::String; }
bool is_number(Node value) { return value.kind() == json::Kind::Number; }

/// Whether `show` writes `value` as it was typed.
template <typename Show>
Match compare_shown(Node value, Show show) {
  schema::Writer shown;
  show(shown);
  const std::size_t quote = is_string(value) ? 1 : 0;
  const bool same = shown.text().starts_with('"') == is_string(value) &&
                    shown.text().substr(quote, shown.size() - 2 * quote) == value.text();
  return same ? Match::Exact : Match::Respelled;
}

/// The integer that `text` spells, which may be written as `2.0` or `1e3`.
std::optional<std::int64_t> whole_number(std::string_view text) {
  if (const auto plain = parse_integer<std::int64_t>(text)) return plain;
  TypedDecimal number(text);
  if (!number.rescale(0, std::numeric_limits<std::int64_t>::digits10 + 1)) return std::nullopt;
  return parse_integer<std::int64_t>((number.negative ? "-0" : "0") + number.digits);
}

std::optional<Match> append_integer(const AvroType& type, Node value, std::string& out) {
  const bool time = type.logical != Logical::None;
  std::optional<std::int64_t> number;
  if (is_number(value)) number = whole_number(value.text());
  if (is_string(value) && time) number = parse_time(type, value.text());
  if (!number || (type.kind == AvroKind::Int && !std::in_range<std::int32_t>(*number))) {
    return std::nullopt;
  }
  append_long(out, *number);
  if (time) return compare_shown(value, [&](auto& shown) { show_time(type, *number, shown); });
  return value.text().find_first_of(".eE") == std::string_view::npos ? Match::Exact
                                                                     : Match::Respelled;
}

template <typename T>
std::optional<Match> append_real(Node value, std::string& out) {
  const std::string_view text = value.text();
  const bool named =
      is_string(value) && (text == "NaN" || text == "Infinity" || text == "-Infinity");
  if (!named && !is_number(value)) return std::nullopt;
  const bool negative = text.starts_with('-');
  T number = negative ? -T(0) : T(0);
  const auto read =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  // What is too small rounds to zero, as any other digits beyond the type's do.
  if (read.ec != std::errc() && json::compare_numbers(text.substr(negative ? 1 : 0), "1") > 0) {
    return std::nullopt;
  }
  append_stored(out, number);
  if (named) return Match::Secondary;
  schema::Writer shown;
  shown.real(number);
  if (shown.text() == text) return std::same_as<T, double> ? Match::Exact : Match::Secondary;
  return json::compare_numbers(shown.text(), text) == 0 ? Match::Respelled : Match::Rounded;
}

/// What a bytes or fixed is to hold.
struct Content {
  std::string bytes;
  Match match;
};

std::optional<Content> decimal_content(const AvroType& type, Node value) {
  TypedDecimal number(value.text());
  const bool big = type.logical == Logical::BigDecimal;
  if (big ? !std::in_range<std::int32_t>(number.scale)
          : !number.rescale(type.scale, type.precision)) {
    return std::nullopt;
  }
  const auto integer = number.integer();
  if (!integer) return std::nullopt;
  Content content{.match = compare_shown(
                      value, [&](auto& shown) { show_decimal({*integer, number.scale}, shown); })};
  if (big) {
    append_bytes(content.bytes, *integer);
    append_long(content.bytes, number.scale);
  } else {
    if (type.size > integer->size()) {
      content.bytes.assign(type.size - integer->size(), number.negative ? '\xFF' : '\0');
    }
    content.bytes += *integer;
  }
  return content;
}

std::optional<Content> text_content(std::optional<std::string> bytes, Node value,
                                    void (*show)(Bytes, schema::Writer&)) {
  if (!bytes) return std::nullopt;
  return Content{*bytes, compare_shown(value, [&](auto& shown) { show(*bytes, shown); })};
}

std::optional<Content> base_content(const AvroType& type, Node value) {
  auto bytes = parse_bytes(value.text());
  if (!bytes || (type.logical == Logical::Decimal && bytes->size() > max_decimal_size) ||
      (type.logical == Logical::BigDecimal && !read_big_decimal(*bytes))) {
    return std::nullopt;
  }
  return Content{*std::move(bytes),
                 type.logical == Logical::None ? Match::Secondary : Match::Respelled};
}

std::optional<Content> content_of(const AvroType& type, Node value, ValueOrigin origin) {
  const bool decimal = type.logical == Logical::Decimal || type.logical == Logical::BigDecimal;
  if (decimal && is_number(value)) return decimal_content(type, value);
  if (!is_string(value)) return std::nullopt;
  if (type.logical == Logical::None || origin == ValueOrigin::Default)
    return base_content(type, value);

  // Printable text is meant as the readable form. To take a mistyped one such as "12,05" as the
  // bytes themselves would write nonsense.
  const std::string_view text = value.text();
  if (!std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    return base_content(type, value);
  }
  if (decimal) return json::spells_number(text) ? decimal_content(type, value) : std::nullopt;
  if (type.logical == Logical::Uuid) return text_content(parse_uuid(text), value, show_uuid);
  return text_content(parse_duration(text), value, show_duration);
}

std::optional<Match> append_binary(const AvroType& type, Node value, ValueOrigin origin,
                                   std::string& out) {
  const auto content = content_of(type, value, origin);
  if (!content) return std::nullopt;
  if (type.kind == AvroKind::Bytes) {
    append_size(out, content->bytes.size());
  } else if (content->bytes.size() != type.size) {
    return std::nullopt;
  }
  out += content->bytes;
  return content->match;
}

/// "a, b or c", cut short when it is long.
template <typename Items, typename Spell>
std::string either(const Items& items, Spell spell) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index == most_listed) return text + formatted(" or {} more", items.size() - index);
    if (index > 0) text += index + 1 == items.size() ? " or " : ", ";
    text += spell(items[index]);
  }
  return text;
}

std::string describe_logical(const AvroType& type) {
  const std::string clock = "08:53:20." + std::string("119000000", std::min(type.scale, 9));
  switch (type.logical) {
    case Logical::Decimal:
      return formatted("a decimal of at most {} digits before the point and {} after it",
                       type.precision - type.scale, type.scale);
    case Logical::BigDecimal:
      return "a decimal";
    case Logical::Uuid:
      return "a UUID";
    case Logical::Duration:
      return "a duration such as P1M2DT3.500S";
    case Logical::Date:
      return "a date such as 2025-10-09";
    case Logical::Time:
      return "a time such as " + clock;
    case Logical::Timestamp:
      return formatted("a timestamp such as 2025-10-09T{}Z", clock);
    case Logical::LocalTimestamp:
      return "a timestamp with no zone such as 2025-10-09T" + clock;
    case Logical::None:
      break;
  }
  std::unreachable();
}

}  // namespace

std::optional<Match> append_scalar(const AvroType& type, Node value, ValueOrigin origin,
                                   std::string& out) {
  switch (type.kind) {
    case AvroKind::Null:
      if (value.kind() != json::Kind::Null) return std::nullopt;
      return Match::Exact;
    case AvroKind::Boolean:
      if (value.kind() != json::Kind::Boolean) return std::nullopt;
      out += static_cast<char>(value.text() == "true");
      return Match::Exact;
    case AvroKind::Int:
    case AvroKind::Long:
      return append_integer(type, value, out);
    case AvroKind::Float:
      return append_real<float>(value, out);
    case AvroKind::Double:
      return append_real<double>(value, out);
    case AvroKind::Bytes:
    case AvroKind::Fixed:
      return append_binary(type, value, origin, out);
    case AvroKind::String:
      if (!is_string(value)) return std::nullopt;
      append_bytes(out, value.text());
      return Match::Exact;
    case AvroKind::Enum:
      if (!is_string(value) || !type.positions.contains(value.text())) return std::nullopt;
      append_size(out, type.positions.at(value.text()));
      return Match::Exact;
    default:
      return std::nullopt;
  }
}

std::string describe(const AvroType& type) {
  if (type.logical != Logical::None) return describe_logical(type);
  switch (type.kind) {
    case AvroKind::Null:
      return "null";
    case AvroKind::Boolean:
      return "a boolean";
    case AvroKind::Int:
      return "a 32-bit integer";
    case AvroKind::Long:
      return "a 64-bit integer";
    case AvroKind::Float:
      return "a number that a float can hold";
    case AvroKind::Double:
      return "a number that a double can hold";
    case AvroKind::Bytes:
      return "a string of characters up to U+00FF";
    case AvroKind::Fixed:
      return formatted("a string of {} characters up to U+00FF", type.size);
    case AvroKind::String:
      return "a string";
    case AvroKind::Enum:
      return formatted("a symbol of {} ({})", type.name, either(type.symbols, std::identity()));
    case AvroKind::Array:
      return "an array";
    case AvroKind::Map:
      return "an object";
    case AvroKind::Record:
      return formatted("an object for {}", type.name);
    case AvroKind::Union:
      if (type.inner.empty()) return "a branch of an empty union";
      return either(type.inner, [](const AvroType* branch) { return describe(*branch); });
  }
  std::unreachable();
}

}  // namespace sluice::avro
