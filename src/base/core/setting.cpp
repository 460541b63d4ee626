#include "sluice/setting.h"

#include <algorithm>

#include "base/core/setting.h"
#include "base/core/spelling.h"
#include "base/core/strings.h"

namespace sluice {

std::string shown_key(const std::string& key) {
  const bool plain =
      key.size() <= 64 && ascii_lower(key).find_first_not_of(
                              "abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
  return plain ? key : "this key";
}

std::unexpected<Error> Setting::refuse(std::string_view complaint) const {
  return fail(Fault::Invalid, "{}: {} {}", origin, key.empty() ? "the file" : shown_key(key),
              complaint);
}

Result<> Setting::expect_map() const {
  if (kind != Kind::Map && kind != Kind::Null) return refuse("must hold \"key: value\" lines");
  return {};
}

Result<> Setting::expect_keys(const std::vector<std::string>& known) const {
  SLUICE_TRY(expect_map());
  for (const Setting& child : children) {
    if (std::ranges::contains(known, child.key)) continue;
    const auto near = near_name(child.key, known);
    // In braces, a comma cuts an unquoted password in two, and the rest is read as a key.
    if (!near && child.kind == Kind::Null) {
      return fail(Fault::Invalid, "{}: an unknown key has no value; the keys here are {}",
                  child.origin, join(known, ", "));
    }
    return child.refuse(near ? formatted("is an unknown key; did you mean {}?", *near)
                             : "is an unknown key; the keys here are " + join(known, ", "));
  }
  return {};
}

const Setting* Setting::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Setting::key);
  return found == children.end() ? nullptr : &*found;
}

Result<const Setting*> Setting::need(std::string_view name) const {
  if (const Setting* found = find(name)) return found;
  return refuse(formatted("needs {}", name));
}

Result<std::span<const Setting>> Setting::items() const {
  if (kind != Kind::List) return std::span(this, 1);
  if (children.empty()) return refuse("is an empty list");
  return children;
}

}  // namespace sluice
