#include "formats/jsonschema/failure.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/json/write.h"
#include "formats/schema/document.h"

namespace sluice::jsonschema {
namespace {

using Reason = Failure::Reason;
using Role = Location::Role;

std::string describe_choices(std::vector<json::Node> choices) {
  constexpr std::size_t longest_list = 160;
  if (choices.empty()) return "the schema allows no value here";
  std::ranges::sort(choices, {}, &json::Node::token);
  std::string list;
  for (const json::Node choice : choices) {
    if (!list.empty()) list += ", ";
    if (choice.is_container()) {
      json::append_embedded(list, choice);
    } else {
      json::append_compact(list, choice);
    }
    if (list.size() <= longest_list) continue;
    if (choices.size() == 1) return "the schema's constant is required";
    return formatted("one of the schema's {} values is required", choices.size());
  }
  return formatted("{}{} is required", choices.size() > 1 ? "one of " : "", list);
}

std::string describe_type(const Failure& failure, Role role) {
  if (failure.number != 0) {
    return formatted("{} is required, and this is {}", describe(static_cast<Types>(failure.number)),
                     describe(type_of(failure.at)));
  }
  if (role == Role::Root) return "the schema allows no value";
  return formatted("the schema does not allow this {}",
                   role == Role::Element ? "element" : "member");
}

std::string describe_failure(const Failure& failure, Role role) {
  const auto& [at, reason, text, number, schema] = failure;
  switch (reason) {
    case Reason::Type:
      return describe_type(failure, role);
    case Reason::Choice:
      return describe_choices(*schema->choices);
    case Reason::AtLeast:
      return formatted("a number of at least {} is required", text);
    case Reason::AtMost:
      return formatted("a number of at most {} is required", text);
    case Reason::Above:
      return formatted("a number above {} is required", text);
    case Reason::Below:
      return formatted("a number below {} is required", text);
    case Reason::Multiple:
      return formatted("a multiple of {} is required", text);
    case Reason::Pattern:
      return formatted("a string that matches {} is required", quote(text));
    case Reason::Format:
      return formatted("a string in the format {} is required", quote(text));
    case Reason::Missing:
      return formatted("the member {} is required", quote(text));
    case Reason::Malformed:
      return formatted("{} is required", text);
    case Reason::MissingBeside:
      return formatted("the member {} is required beside this one", quote(text));
    case Reason::TooFew:
      return formatted("at least {} {}{} required", number, text, number == 1 ? " is" : "s are");
    case Reason::TooMany:
      return formatted("at most {} {}{} allowed", number, text, number == 1 ? " is" : "s are");
    case Reason::RepeatedElement:
      return "the elements must differ, and this repeats an earlier one";
    case Reason::RepeatedMember:
      return "the member is given twice";
    case Reason::Negated:
      return "this fits what the schema rules out with \"not\"";
    case Reason::SeveralBranches:
      return "exactly one branch of \"oneOf\" must fit, and several do";
    case Reason::TooDeep:
      return formatted("validation was stopped, because it goes more than {} schemas deep", number);
    case Reason::TooMuchWork:
      return "validation was stopped, because the schema takes too many steps for this value";
    case Reason::SlowPattern:
      return formatted("validation was stopped, because the pattern {} takes too long",
                       quote(text));
  }
  std::unreachable();
}

}  // namespace

Error Failure::explain(json::Node root) const {
  const Location location(root, at);
  std::string cause = describe_failure(*this, location.role);
  if (location.role == Role::Name) cause.insert(0, "as the member's name, ");
  const Fault fault = reason >= Reason::TooDeep ? Fault::Limit : Fault::Invalid;
  return sluice::schema::at_path(location.path, {fault, std::move(cause)});
}

}  // namespace sluice::jsonschema
