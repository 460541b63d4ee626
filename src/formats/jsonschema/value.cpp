#include "formats/jsonschema/value.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <limits>

#include "base/core/ascii.h"
#include "base/core/strings.h"
#include "base/json/number.h"
#include "base/json/write.h"
#include "formats/schema/document.h"

namespace sluice::jsonschema {
namespace {

using json::Kind;
using json::Node;

struct TypeName {
  std::string_view name;
  Types types;
  std::string_view phrase;
};

constexpr std::array<TypeName, 7> type_names{{
    {"object", type::object, "an object"},
    {"array", type::array, "an array"},
    {"string", type::string, "a string"},
    {"number", type::number, "a number"},
    {"integer", type::integer, "an integer"},
    {"boolean", type::boolean, "a boolean"},
    {"null", type::null, "null"},
}};

/// A number's size: the digits of `head` and `tail`, which do not end in zero, times ten to the
/// `exponent`. An exponent that no text's length could make up for is cut short.
struct Magnitude {
  explicit Magnitude(std::string_view number) {
    const json::NumberParts parts(number);
    for (const char digit : parts.exponent) {
      exponent = std::min((exponent * 10) + (digit - '0'), std::int64_t{1} << 56U);
    }
    if (parts.negative_exponent) exponent = -exponent;
    head = parts.whole;
    tail = parts.fraction.substr(0, parts.fraction.find_last_not_of('0') + 1);
    exponent -= std::ssize(tail);
    for (; tail.empty() && head.ends_with('0'); ++exponent) head.remove_suffix(1);
  }

  [[nodiscard]] bool is_zero() const { return head.empty() && tail.empty(); }

  template <typename Visit>
  void each_digit(const Visit& visit) const {
    for (const std::string_view digits : {head, tail}) {
      for (const char digit : digits) visit(static_cast<unsigned>(digit - '0'));
    }
  }

  std::string_view head;
  std::string_view tail;
  std::int64_t exponent = 0;
};

std::string_view member_name(Node member) { return member.name().text(); }

std::optional<Node> repeated_by_sorting(Node object) {
  std::vector<Node> members(object.children().begin(), object.children().end());
  std::ranges::sort(members, {}, member_name);
  const auto found = std::ranges::adjacent_find(members, {}, member_name);
  return found == members.end() ? std::nullopt : std::optional(*found);
}

std::optional<Node> repeated_in(Node object) {
  constexpr std::size_t most_searched = 64;
  std::bitset<256> seen;
  std::size_t count = 0;
  for (const Node member : object.children()) {
    if (++count > most_searched) return repeated_by_sorting(object);
    const std::string_view name = member_name(member);
    std::size_t hash = name.size();
    if (!name.empty()) {
      for (const char c : {name.front(), name[name.size() / 2], name.back()}) {
        hash = (hash * 31) + static_cast<unsigned char>(c);
      }
    }
    auto bit = seen[hash % seen.size()];
    if (bit && find_member(object, name)->token() != member.token()) return member;
    bit = true;
  }
  return std::nullopt;
}

void locate(Node parent, Node value, const schema::DocumentPath& place, Location& location) {
  if (value.token() <= parent.token()) {
    location.path = place.spelled();
    return;
  }
  const bool in_object = parent.kind() == Kind::Object;
  std::size_t index = 0;
  for (const Node child : parent.children()) {
    if (value.token() >= child.token() + child.token()->extent()) {
      ++index;
      continue;
    }
    const schema::DocumentPath next =
        in_object ? place.member(member_name(child)) : place.element(index);
    location.role = in_object ? Location::Role::Member : Location::Role::Element;
    if (value.token() < child.token()) location.role = Location::Role::Name;
    locate(child, value, next, location);
    return;
  }
}

}  // namespace

Types type_of(Node value) {
  constexpr std::array by_kind{type::null,   type::boolean, type::plain_integer,
                               type::string, type::array,   type::object};
  const auto is_plain = [](char c) { return is_digit(c) || c == '-'; };
  if (value.kind() != Kind::Number || std::ranges::all_of(value.text(), is_plain)) {
    return by_kind[static_cast<std::size_t>(value.kind())];
  }
  const Magnitude magnitude(value.text());
  return magnitude.is_zero() || magnitude.exponent >= 0 ? type::other_integer : type::fraction;
}

Types types_named(std::string_view name) {
  const auto* const found = std::ranges::find(type_names, name, &TypeName::name);
  return found == type_names.end() ? 0 : found->types;
}

std::string describe(Types types) {
  if ((types & type::plain_integer) == 0 && (types & type::number) != 0) {
    return types == type::fraction ? "a number with a fraction"
                                   : "a number with a point or an exponent";
  }
  if ((types & type::plain_integer) != 0) types |= type::integer;
  std::vector<std::string> phrases;
  for (const TypeName& name : type_names) {
    if ((types & name.types) != name.types) continue;
    phrases.emplace_back(name.phrase);
    types &= ~name.types;
  }
  return join(phrases, " or ");
}

std::optional<Node> find_member(Node object, std::string_view name) {
  if (object.kind() != Kind::Object) return std::nullopt;
  for (const Node member : object.children()) {
    if (member_name(member) == name) return member;
  }
  return std::nullopt;
}

std::optional<Node> find_repeated_member(Node root) {
  const json::Token* const end = root.token() + root.token()->extent();
  for (const json::Token* token = root.token(); token != end; ++token) {
    if (token->kind() != Kind::Object) continue;
    if (const auto member = repeated_in(Node(token))) return member;
  }
  return std::nullopt;
}

std::string quote(std::string_view text) {
  std::string quoted;
  json::append_string(quoted, text);
  return quoted;
}

std::size_t to_count(std::string_view number) {
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
  const Magnitude magnitude(number);
  std::size_t count = 0;
  const auto push = [&](unsigned digit) { count = count >= most / 10 ? most : count * 10 + digit; };
  magnitude.each_digit(push);
  for (auto zeros = std::min<std::int64_t>(magnitude.exponent, 20); zeros > 0; --zeros) push(0);
  return count;
}

Location::Location(Node root, Node value) { locate(root, value, schema::DocumentPath(), *this); }

std::optional<Divisor> Divisor::parse(std::string_view number) {
  const Magnitude magnitude(number);
  Divisor divisor;
  std::size_t significant = 0;
  magnitude.each_digit([&](unsigned digit) {
    if (significant > 0 || digit != 0) ++significant;
    divisor.digits_ = (divisor.digits_ * 10) + digit;
  });
  if (significant > 37 || std::abs(magnitude.exponent) >= 1'000'000'000) return std::nullopt;
  divisor.exponent_ = magnitude.exponent;
  divisor.text_ = number;
  return divisor;
}

bool Divisor::divides(std::string_view number) const {
  const Magnitude magnitude(number);
  if (magnitude.is_zero()) return true;
  if (magnitude.exponent < exponent_) return false;
  unsigned __int128 remainder = 0;
  const auto push = [&](unsigned digit) { remainder = (remainder * 10 + digit) % digits_; };
  magnitude.each_digit(push);
  // Zeros only bring twos and fives, and the divisor has fewer than 128 of each.
  auto zeros = std::min<std::int64_t>(magnitude.exponent - exponent_, 128);
  for (; zeros > 0 && remainder != 0; --zeros) push(0);
  return remainder == 0;
}

std::strong_ordering ValueOrder::compare(Node left, Node right) {
  // The shape holds the kind and the count of values inside.
  if (const auto order = left.token()->shape <=> right.token()->shape; order != 0) return order;
  if (left.kind() == Kind::Number) return json::compare_numbers(left.text(), right.text());
  if (left.kind() == Kind::Object) return compare_objects(left, right);
  if (left.kind() != Kind::Array) return left.text() <=> right.text();
  return std::lexicographical_compare_three_way(
      left.children().begin(), left.children().end(), right.children().begin(),
      right.children().end(), [this](Node one, Node other) { return compare(one, other); });
}

std::strong_ordering ValueOrder::compare_objects(Node left, Node right) {
  const auto push_sorted = [this](Node object) {
    const std::size_t start = members_.size();
    for (const Node member : object.children()) members_.push_back(member);
    std::ranges::sort(members_.begin() + static_cast<std::ptrdiff_t>(start), members_.end(), {},
                      member_name);
    return start;
  };
  const std::size_t ones = push_sorted(left);
  const std::size_t others = push_sorted(right);
  auto order = others - ones <=> members_.size() - others;
  for (std::size_t at = 0; order == 0 && at < others - ones; ++at) {
    order = member_name(members_[ones + at]) <=> member_name(members_[others + at]);
    if (order == 0) order = compare(members_[ones + at], members_[others + at]);
  }
  members_.resize(ones, left);
  return order;
}

std::optional<Node> ValueOrder::find_repeated_element(Node array) {
  elements_.assign(array.children().begin(), array.children().end());
  std::ranges::sort(elements_, less());
  const auto found = std::ranges::adjacent_find(
      elements_, [this](Node one, Node other) { return compare(one, other) == 0; });
  if (found == elements_.end()) return std::nullopt;
  return Node(std::max(found[0].token(), found[1].token()));
}

}  // namespace sluice::jsonschema
