#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::script {

/// What a script can observe of one JSON value.
struct ValueReads {
  /// All of it may be read. If not, it is only tested for truth, and `members` are read from it.
  bool whole = false;
  std::vector<ValueReads> members;
  /// The member's name, for one of `members`.
  std::string name;
};

/// What a script can observe of a key or a value.
struct FieldReads {
  bool parsed = false;
  bool text = false;
  ValueReads need;

  [[nodiscard]] bool any() const { return parsed || text; }
};

/// What a script can observe of a record. It may be more than the script reads, and never less.
struct RecordReads {
  FieldReads key;
  FieldReads value;
  bool headers = false;
};

/// Finds the chains of members, such as `value.customer.id`, by which a function body uses its
/// arguments. It does not parse: a word in a string or a comment counts too, and any other use of a
/// name needs all of it.
///
/// An object that lacks a member of its `ValueReads` has to be built whole, as an inherited getter
/// or setter would be handed it.
RecordReads reads_of(std::string_view body);

/// `body` with each `return` that has no value replaced by an expression of the same length.
std::string without_bare_returns(std::string body);

/// The line of a `return` that is cut off from its value, which stands indented on the next.
std::optional<std::size_t> stranded_return(std::string_view body);

}  // namespace sluice::script
