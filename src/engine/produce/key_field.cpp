#include "engine/produce/key_field.h"

#include "base/json/write.h"

namespace sluice::produce {

Result<KeyField> KeyField::parse(const std::string& text) {
  KeyField field;
  if (text.starts_with('$')) {
    field.path_ = SLUICE_TRY(json::Path::compile(text));
    return field;
  }
  field.name_ = text;
  if (auto path = json::Path::compile("$." + text)) field.path_ = *std::move(path);
  return field;
}

Result<std::string_view> KeyField::key_in(NullableBytes value, Scratch& scratch) const {
  const auto root = SLUICE_TRY(scratch.parser.parse(value.value_or("")));
  if (!root) return fail(Fault::Invalid, "--key-field needs a value that is JSON");
  std::size_t found = 0;
  bool null = false;
  const auto take = [&](json::Node node) {
    null = node.kind() == json::Kind::Null;
    scratch.key.clear();
    if (node.is_container()) {
      json::append_compact(scratch.key, node);
    } else {
      scratch.key = node.text();
    }
    return ++found > 1;
  };
  if (name_ && root->kind() == json::Kind::Object) {
    for (const json::Node member : root->children()) {
      if (member.name().text() == *name_) take(member);
    }
  }
  if (found == 0 && path_) SLUICE_TRY(path_->any_of(*root, scratch.path, take));
  if (found == 1 && !null) return scratch.key;
  if (found > 1) return fail(Fault::Invalid, "--key-field selects more than one field");
  return fail(Fault::Invalid, "the field that --key-field names is {}", null ? "null" : "missing");
}

}  // namespace sluice::produce
