#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/node.h"

namespace sluice::jsonschema {

// JSON values as JSON Schema sees them. Every number is exact.

/// A set of the bits in `type`.
using Types = unsigned;

namespace type {
inline constexpr Types null = 1;
inline constexpr Types boolean = 2;
inline constexpr Types string = 4;
inline constexpr Types array = 8;
inline constexpr Types object = 16;
/// Written with no point and no exponent. Draft 4 has no other integers.
inline constexpr Types plain_integer = 32;
/// Such as `1.0` and `1e3`.
inline constexpr Types other_integer = 64;
inline constexpr Types fraction = 128;
inline constexpr Types integer = plain_integer | other_integer;
inline constexpr Types number = integer | fraction;
inline constexpr Types any = 255;
}  // namespace type

/// The type of `value`, which is exactly one bit.
Types type_of(json::Node value);

/// What a name in `type` stands for. Empty for an unknown name.
Types types_named(std::string_view name);

/// The types in words, such as "a string or null".
std::string describe(Types types);

std::optional<json::Node> find_member(json::Node object, std::string_view name);

/// A member anywhere in `root` whose name came before in the same object.
std::optional<json::Node> find_repeated_member(json::Node root);

/// Where `value`, which may be a member's name, is in `root`.
struct Location {
  enum class Role { Root, Element, Member, Name };

  Location(json::Node root, json::Node value);

  std::string path;
  Role role = Role::Root;
};

/// `text` as a JSON string.
std::string quote(std::string_view text);

/// The value of an integer that is not negative, or the largest size if it is beyond that.
std::size_t to_count(std::string_view number);

/// A positive number to test others against.
class Divisor {
 public:
  /// Nothing for more than 37 significant digits, or an exponent in the billions.
  static std::optional<Divisor> parse(std::string_view number);

  [[nodiscard]] bool divides(std::string_view number) const;
  /// A view of what `parse` was given.
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  unsigned __int128 digits_ = 0;
  std::int64_t exponent_ = 0;
  std::string_view text_;
};

/// An order in which equal values tie, whatever their digits and the order of their members. For
/// one thread.
class ValueOrder {
 public:
  std::strong_ordering compare(json::Node left, json::Node right);

  /// A comparator for the standard algorithms, which borrows this object.
  auto less() {
    return [this](json::Node left, json::Node right) { return std::is_lt(compare(left, right)); };
  }

  /// An element of `array` that equals an earlier one.
  std::optional<json::Node> find_repeated_element(json::Node array);

 private:
  std::strong_ordering compare_objects(json::Node left, json::Node right);

  std::vector<json::Node> members_;
  std::vector<json::Node> elements_;
};

}  // namespace sluice::jsonschema
