#include "engine/produce/schema_fit.h"

#include <algorithm>
#include <set>

#include "base/core/strings.h"
#include "base/core/timestamp.h"
#include "base/json/grammar.h"
#include "base/json/write.h"
#include "formats/schema/document.h"

namespace sluice::produce {
namespace {

using schema::DocumentPath;
using schema::Shape;
using Branches = std::vector<const Shape::Node*>;

/// What any of `ids` can be, with each choice replaced by its branches.
Branches branches_of(const Shape& shape, std::vector<Shape::Id> ids) {
  Branches branches;
  for (std::set<Shape::Id> seen; !ids.empty();) {
    const Shape::Id id = ids.back();
    ids.pop_back();
    if (!seen.insert(id).second) continue;
    const Shape::Node& node = shape.nodes[id];
    if (node.kind == Shape::Kind::Choice) {
      ids.insert(ids.end(), node.inner.begin(), node.inner.end());
    } else {
      branches.push_back(&node);
    }
  }
  return branches;
}

/// Protobuf takes a field's name in camel case too.
std::string without_case(std::string_view name) {
  std::string plain = ascii_lower(name);
  std::erase(plain, '_');
  return plain;
}

/// The shapes that a member of this name can have. Nothing when one branch leaves that open.
std::optional<std::vector<Shape::Id>> member_shapes(const Branches& branches,
                                                    std::string_view name) {
  std::vector<Shape::Id> ids;
  for (const Shape::Node* const node : branches) {
    const auto member = std::ranges::find(node->members, name, &Shape::Member::name);
    if (member != node->members.end()) {
      ids.push_back(member->value);
    } else if (node->tolerant) {
      return std::nullopt;
    } else {
      ids.insert(ids.end(), node->entries.begin(), node->entries.end());
    }
  }
  return ids;
}

void find_unknown_members(const Shape& shape, std::vector<Shape::Id> ids, json::Node value,
                          const DocumentPath& place, std::vector<schema::UnknownMember>& found) {
  if (!value.is_container()) return;
  Branches branches = branches_of(shape, std::move(ids));
  if (std::ranges::contains(branches, Shape::Kind::Any, &Shape::Node::kind)) return;
  const bool object = value.kind() == json::Kind::Object;
  const Shape::Kind kind = object ? Shape::Kind::Object : Shape::Kind::Array;
  std::erase_if(branches, [&](const Shape::Node* node) { return node->kind != kind; });
  if (branches.empty()) return;

  std::size_t index = 0;
  for (const json::Node child : value.children()) {
    if (object) {
      const DocumentPath here = place.member(child.name().text());
      const auto inner = member_shapes(branches, child.name().text());
      if (inner && inner->empty()) found.push_back({child, here.spelled()});
      if (inner) find_unknown_members(shape, *inner, child, here, found);
      continue;
    }
    std::vector<Shape::Id> inner;
    for (const Shape::Node* const node : branches) {
      if (!node->inner.empty())
        inner.push_back(node->inner[std::min(index, node->inner.size() - 1)]);
    }
    find_unknown_members(shape, std::move(inner), child, place.element(index++), found);
  }
}

void append_kept(std::string& out, json::Node value, const std::set<const json::Token*>& dropped) {
  if (!value.is_container()) {
    json::append_compact(out, value);
    return;
  }
  const bool object = value.kind() == json::Kind::Object;
  out += object ? '{' : '[';
  const std::size_t start = out.size();
  for (const json::Node child : value.children()) {
    if (dropped.contains(child.token())) continue;
    if (out.size() > start) out += ',';
    if (object) {
      json::append_string(out, child.name().text());
      out += ':';
    }
    append_kept(out, child, dropped);
  }
  out += object ? '}' : ']';
}

Result<> check_repeats_at(json::Node value, const DocumentPath& place,
                          std::vector<std::string_view>& names) {
  const bool object = value.kind() == json::Kind::Object;
  if (object) {
    names.clear();
    for (const json::Node child : value.children()) names.push_back(child.name().text());
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
      return place.member(*twice).refuse("the member is given twice");
  }
  std::size_t index = 0;
  for (const json::Node child : value.children()) {
    if (child.is_container()) {
      const DocumentPath here = object ? place.member(child.name().text()) : place.element(index);
      SLUICE_TRY(check_repeats_at(child, here, names));
    }
    ++index;
  }
  return {};
}

}  // namespace

SchemaFit::Column SchemaFit::column_named(std::string_view name) const {
  Column column;
  std::vector<Shape::Id> ids;
  for (const Shape::Node* const root : branches_of(shape_, {shape_.roots.front()})) {
    auto member = std::ranges::find(root->members, name, &Shape::Member::name);
    if (member == root->members.end() && !root->tolerant) {
      member = std::ranges::find(root->members, without_case(name),
                                 [](const Shape::Member& each) { return without_case(each.name); });
    }
    if (member == root->members.end()) {
      ids.insert(ids.end(), root->entries.begin(), root->entries.end());
      continue;
    }
    ids.push_back(member->value);
    column.required |= member->required;
  }
  column.known = !ids.empty();
  for (const Shape::Node* const node : branches_of(shape_, std::move(ids))) {
    if (node->kind != Shape::Kind::Scalar) {
      (node->kind == Shape::Kind::Any ? column.string : column.container) = true;
      continue;
    }
    for (const std::string_view example : node->examples) {
      if (example.starts_with('"')) {
        column.string = true;
        column.moment |=
            example.contains('T') && parse_time(example.substr(1, example.size() - 2), 0);
      } else if (example == "null") {
        column.null = true;
      } else if (example == "true" || example == "false") {
        column.boolean = true;
      } else {
        (json::starts_like_container(example) ? column.container : column.number) = true;
      }
    }
  }
  return column;
}

void SchemaFit::append_cell(std::string& out, const Column& column, std::string_view text) {
  const std::string_view bare = trim(text);
  std::string_view rest = bare;
  const bool is_number = json::take_number(rest) && rest.empty();
  const bool typed = !column.string;
  if ((is_number && (column.moment || (typed && column.number))) ||
      (typed && column.container && json::starts_like_container(bare) &&
       parser_.parse(bare).value_or(std::nullopt))) {
    out += bare;
  } else if (const std::string word = typed && column.boolean ? ascii_lower(bare) : "";
             word == "true" || word == "false") {
    out += word;
  } else {
    json::append_string(out, text);
  }
}

void SchemaFit::append_typed(std::string& out, json::Node row) {
  out += '{';
  const std::size_t start = out.size();
  std::size_t index = 0;
  for (const json::Node cell : row.children()) {
    if (index == columns_.size()) columns_.push_back(column_named(cell.name().text()));
    const Column& column = columns_[index++];
    const bool empty = cell.kind() == json::Kind::Null;
    const bool null = empty && (column.null || !column.known);
    if (empty && !null && !(column.required && column.string)) continue;
    if (out.size() > start) out += ',';
    json::append_string(out, cell.name().text());
    out += ':';
    if (null) {
      out += "null";
    } else {
      append_cell(out, column, empty ? "" : cell.text());
    }
  }
  out += '}';
}

std::vector<schema::UnknownMember> SchemaFit::unknown_members(json::Node value) const {
  if (const auto* const closed = codec_->as_closed()) return closed->unknown_members(value);
  std::vector<schema::UnknownMember> found;
  find_unknown_members(shape_, {shape_.roots.front()}, value, DocumentPath(), found);
  return found;
}

void append_without(std::string& out, json::Node value,
                    std::span<const schema::UnknownMember> unknown_members) {
  std::set<const json::Token*> dropped;
  for (const schema::UnknownMember& member : unknown_members) dropped.insert(member.value.token());
  append_kept(out, value, dropped);
}

Result<> check_repeated_members(json::Node value) {
  std::vector<std::string_view> names;
  return check_repeats_at(value, DocumentPath(), names);
}

}  // namespace sluice::produce
