#include "formats/protobuf/encoder.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

#include "base/core/strings.h"
#include "base/json/number.h"

namespace sluice::protobuf {
namespace {

using schema::DocumentPath;

/// The text of a number, which may be in quotes. Empty for other kinds.
std::string_view number_text(json::Node value) {
  const bool fits = value.kind() == json::Kind::Number || value.kind() == json::Kind::String;
  return fits ? trim(value.text()) : std::string_view();
}

/// The exact value of any spelling, such as `1.50e3`, if it is whole and fits.
template <std::integral T>
std::optional<T> whole_number(std::string_view text) {
  const json::NumberParts parts(text);
  if (!parts.valid) return std::nullopt;
  std::string digits = std::string(parts.whole).append(parts.fraction);
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return T{0};
  const auto exponent = parts.exponent.empty() ? 0 : parse_integer<std::int32_t>(parts.exponent);
  if (!exponent) return std::nullopt;
  const std::int64_t size = std::ssize(digits) - std::ssize(parts.fraction) +
                            (parts.negative_exponent ? -*exponent : *exponent);
  if (size <= 0 || size > std::numeric_limits<T>::digits10 + 1) return std::nullopt;
  if (digits.find_last_not_of('0') >= static_cast<std::size_t>(size)) return std::nullopt;
  digits.resize(static_cast<std::size_t>(size), '0');
  return parse_integer<T>(parts.negative ? '-' + digits : digits);
}

template <std::integral T>
Result<std::uint64_t> integer_bits(json::Node value, const DocumentPath& place) {
  if (const auto number = whole_number<T>(number_text(value))) {
    return static_cast<std::uint64_t>(*number);
  }
  return place.refuse("a whole number from {} to {} is required", std::numeric_limits<T>::min(),
                      std::numeric_limits<T>::max());
}

template <std::floating_point T, typename Bits>
Result<std::uint64_t> real_bits(json::Node value, const DocumentPath& place) {
  std::string_view text = number_text(value);
  if (!json::spells_number(text) && text != "NaN" && text != "Infinity" && text != "-Infinity") {
    return place.refuse("a number is required");
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  T number{};
  if (std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number).ec !=
      std::errc()) {
    if (json::compare_numbers(text, "1") > 0 || json::compare_numbers(text, "-1") < 0) {
      return place.refuse("the number is too large for a {}", sizeof(T) == 4 ? "float" : "double");
    }
    number = text.starts_with('-') ? -T{0} : T{0};
  }
  return std::bit_cast<Bits>(number);
}

Result<std::uint64_t> enum_bits(const Enum& type, json::Node value, const DocumentPath& place) {
  if (type.is_null && value.kind() == json::Kind::Null) return 0;
  const auto named = std::ranges::find(type.symbols, value.text(), &Enum::Symbol::name);
  const auto number = value.kind() == json::Kind::String && named != type.symbols.end()
                          ? named->number
                          : whole_number<std::int32_t>(number_text(value));
  if (number && (!type.closed || type.find(*number) != nullptr)) {
    return static_cast<std::uint64_t>(*number);
  }
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> names;
  for (const Enum::Symbol& symbol : type.symbols) {
    names.push_back(names.size() < most_listed ? symbol.name : "...");
    if (names.size() > most_listed) break;
  }
  return place.refuse("a value of {} is required ({})", type.name, join(names, ", "));
}

std::uint64_t zigzag_bits(std::uint64_t bits) {
  return wire::zigzag(static_cast<std::int64_t>(bits));
}

}  // namespace

Result<std::uint64_t> stored_bits(const ProtoField& field, json::Node value,
                                  const DocumentPath& place) {
  switch (field.type) {
    case ProtoType::Double:
      return real_bits<double, std::uint64_t>(value, place);
    case ProtoType::Float:
      return real_bits<float, std::uint32_t>(value, place);
    case ProtoType::Bool:
      if (value.text() == "true" || value.text() == "false") return value.text() == "true" ? 1 : 0;
      return place.refuse("true or false is required");
    case ProtoType::Enum:
      return enum_bits(*field.enumeration, value, place);
    case ProtoType::Int64:
    case ProtoType::Sfixed64:
      return integer_bits<std::int64_t>(value, place);
    case ProtoType::Uint64:
    case ProtoType::Fixed64:
      return integer_bits<std::uint64_t>(value, place);
    case ProtoType::Uint32:
    case ProtoType::Fixed32:
      return integer_bits<std::uint32_t>(value, place);
    case ProtoType::Sint64:
      return integer_bits<std::int64_t>(value, place).transform(zigzag_bits);
    case ProtoType::Sint32:
      return integer_bits<std::int32_t>(value, place).transform(zigzag_bits);
    default:
      return integer_bits<std::int32_t>(value, place);
  }
}

}  // namespace sluice::protobuf
