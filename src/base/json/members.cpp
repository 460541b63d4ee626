#include "base/json/members.h"

#include <algorithm>

#include "base/core/spelling.h"
#include "base/core/strings.h"

namespace sluice::json {

struct Members::Shared {
  struct Opened {
    Node node;
    std::string path;
    std::vector<std::string> asked;
  };

  void note(const std::string& member, std::string_view complaint) {
    if (failure) return;
    const Error error{Fault::Invalid, std::string(complaint)};
    failure = {member,
               error.within(member.empty() ? "the body" : member).with(ErrorField::Member, member)};
  }

  std::vector<Opened> objects;
  std::optional<Failure> failure;
};

Members::Members(Node node) : Members(std::make_shared<Shared>(), node, "") {}

Members::Members(std::shared_ptr<Shared> shared, Node node, std::string path)
    : shared_(std::move(shared)), index_(shared_->objects.size()) {
  if (node.kind() != Kind::Object) shared_->note(path, "expected an object");
  shared_->objects.push_back({node, std::move(path)});
}

std::string Members::path_of(std::string_view name) const {
  const std::string& path = shared_->objects[index_].path;
  return path.empty() ? std::string(name) : formatted("{}.{}", path, name);
}

void Members::refuse(std::string_view name, std::string_view complaint) {
  shared_->note(path_of(name), complaint);
}

bool Members::has(std::string_view name) const {
  const Node object = shared_->objects[index_].node;
  return object.kind() == Kind::Object && std::ranges::any_of(object.children(), [&](Node child) {
           return child.name().text() == name;
         });
}

std::optional<Node> Members::node(std::string_view name) {
  Shared::Opened& object = shared_->objects[index_];
  if (!std::ranges::contains(object.asked, name)) object.asked.emplace_back(name);
  if (object.node.kind() != Kind::Object) return std::nullopt;
  std::optional<Node> found;
  for (const Node child : object.node.children()) {
    if (child.name().text() != name) continue;
    if (found) refuse(name, "it is given twice");
    found = child;
  }
  return found && found->kind() != Kind::Null ? found : std::nullopt;
}

std::optional<Node> Members::of_kind(std::string_view name, Kind kind, std::string_view what) {
  const auto found = node(name);
  if (!found || found->kind() == kind) return found;
  refuse(name, formatted("expected {}", what));
  return std::nullopt;
}

std::optional<std::string> Members::text(std::string_view name) {
  return of_kind(name, Kind::String, "a string").transform([](Node found) {
    return std::string(found.text());
  });
}

std::string Members::required_text(std::string_view name) {
  auto found = text(name);
  if (!found) refuse(name, "it is required");
  return std::move(found).value_or("");
}

bool Members::flag(std::string_view name, bool otherwise) {
  const auto found = of_kind(name, Kind::Boolean, "true or false");
  return found ? found->text() == "true" : otherwise;
}

std::int64_t Members::whole(Node value, std::string_view name, std::int64_t least,
                            std::int64_t most) {
  const auto number =
      value.kind() == Kind::Number ? parse_integer<std::int64_t>(value.text()) : std::nullopt;
  if (number && *number >= least && *number <= most) return *number;
  refuse(name, most == std::numeric_limits<std::int64_t>::max()
                   ? formatted("expected a whole number, {} or more", least)
                   : formatted("expected a whole number from {} to {}", least, most));
  return least;
}

std::optional<std::int64_t> Members::integer(std::string_view name, std::int64_t least,
                                             std::int64_t most) {
  return node(name).transform([&](Node found) { return whole(found, name, least, most); });
}

std::vector<std::string> Members::texts(std::string_view name) {
  std::vector<std::string> all;
  const auto list = of_kind(name, Kind::Array, "a list of strings");
  if (!list) return all;
  for (const Node item : list->children()) {
    if (item.kind() != Kind::String) refuse(name, "expected a list of strings");
    all.emplace_back(item.text());
  }
  return all;
}

std::vector<std::int64_t> Members::integers(std::string_view name, std::int64_t least,
                                            std::int64_t most) {
  std::vector<std::int64_t> all;
  const auto list = of_kind(name, Kind::Array, "a list of numbers");
  if (!list) return all;
  for (const Node item : list->children()) all.push_back(whole(item, name, least, most));
  return all;
}

std::optional<Members> Members::object(std::string_view name) {
  return node(name).transform([&](Node found) { return Members(shared_, found, path_of(name)); });
}

std::vector<Members> Members::objects(std::string_view name) {
  std::vector<Members> all;
  const auto list = of_kind(name, Kind::Array, "a list of objects");
  if (!list) return all;
  for (const Node item : list->children()) {
    all.push_back(Members(shared_, item, formatted("{}[{}]", path_of(name), all.size())));
  }
  return all;
}

std::optional<Members::Failure> Members::finish(Unknown unknown) const {
  if (unknown == Unknown::Ignore) return shared_->failure;
  for (const auto& [node, path, asked] : shared_->objects) {
    if (node.kind() != Kind::Object) continue;
    for (const Node child : node.children()) {
      if (std::ranges::contains(asked, child.name().text())) continue;
      constexpr std::size_t longest_compared = 64;
      const auto near = near_name(child.name().text().substr(0, longest_compared), asked);
      Shared only;
      only.note(path, near ? formatted("it has an unknown member; did you mean {}?", *near)
                           : "it has an unknown member; the members are " + join(asked, ", "));
      return only.failure;
    }
  }
  return shared_->failure;
}

}  // namespace sluice::json
