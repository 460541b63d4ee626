#include "engine/produce/layout.h"

#include <algorithm>
#include <vector>

#include "base/core/spelling.h"
#include "base/core/strings.h"

namespace sluice::produce {
namespace {

constexpr std::size_t most_unknown_named = 20;

const std::vector<std::string>& part_names() {
  static const std::vector<std::string> names{"value",       "key",      "headers", "timestamp",
                                              "partition",   "offset",   "topic",   "payload",
                                              "valueBase64", "keyBase64"};
  return names;
}

}  // namespace

Result<InputLayout> layout_of(std::span<const std::string> names, const InputOptions& options) {
  if (options.as_values) return InputLayout::Values;
  const auto is_value = [](const std::string& name) {
    return name == "value" || name == "payload" || name == "valueBase64" || name == "payloadBase64";
  };
  if (std::ranges::any_of(names, is_value)) return InputLayout::Records;
  const auto is_part = [](const std::string& name) {
    return near_name(name, part_names()).has_value();
  };
  if (names.empty() || !std::ranges::all_of(names, is_part)) return InputLayout::Values;
  return fail(Fault::Invalid,
              R"(there is no "value", though the other names are those of a record's parts; )"
              "--as-values sends each object or row whole, as a value");
}

Result<> check_unknown_names(std::string_view what, std::span<const std::string_view> names,
                             const InputOptions& options, Warner& warner) {
  if (names.empty()) return {};
  if (options.lenient) {
    for (const std::string_view name : names)
      warner.warn_of_field(
          formatted("the {} {} is no part of a record, and was left out", what, name));
    return {};
  }
  std::vector<std::string> listed;
  for (const std::string_view name : names.first(std::min(names.size(), most_unknown_named))) {
    const auto near = near_name(name, part_names());
    listed.push_back(near ? formatted("{} (did you mean {}?)", name, *near) : std::string(name));
  }
  if (names.size() > listed.size()) listed.emplace_back("and more");
  return fail(unless_lenient(
      {Fault::Invalid,
       formatted(
           "a record has no {} {}; --as-values sends each object or row whole, as a value, and "
           "--lenient leaves out what is no part of a record",
           what, join(listed, ", "))}));
}

}  // namespace sluice::produce
