#include <algorithm>

#include "app/config/sections.h"
#include "base/core/strings.h"
#include "base/core/units.h"

namespace sluice::config {
namespace {

auto size_from(std::uint64_t least, std::string_view in_words) {
  return [=](const std::string& text) -> Result<std::uint64_t> {
    const std::uint64_t size = SLUICE_TRY(parse_size(text));
    if (size < least) return fail(Fault::Invalid, "expected at least {}", in_words);
    return size;
  };
}

/// Reads the ceiling `key`: the default, and the most that a read may ask for.
template <typename T, typename Parse>
Result<> read_ceiling(const YamlNode& limits, std::string_view key, const ValueReader& values,
                      const Parse& parse, std::optional<T>& usual, std::optional<T>& most) {
  const auto or_none = [&](const std::string& text) -> Result<std::optional<T>> {
    if (ascii_lower(text) == "none") return std::nullopt;
    auto value = parse(text);
    if (!value) return fail(Fault::Invalid, "{}, or none", value.error().message);
    return *value;
  };
  SLUICE_TRY(values.fill(limits, key, or_none, usual));
  if (const YamlNode* caps = limits.find("allow_up_to")) {
    SLUICE_TRY(caps->expect_keys({"max_scan", "max_time"}));
    SLUICE_TRY(values.fill(*caps, key, or_none, most));
  }
  if (!most || (usual && *usual <= *most)) return {};
  if (const YamlNode* given = limits.find(key)) return given->refuse("is above allow_up_to");
  usual = most;
  return {};
}

}  // namespace

Result<server::ServerLimits> read_limits(const YamlNode& node, const ValueReader& values) {
  SLUICE_TRY(
      node.expect_keys({"max_scan", "max_time", "allow_up_to", "reads", "reads_per_user", "memory",
                        "disk", "max_record_body", "max_upload", "request_timeout"}));
  server::ServerLimits limits;
  SLUICE_TRY(read_ceiling(node, "max_scan", values, positive<std::uint64_t>, limits.usual.max_scan,
                          limits.allow_up_to.max_scan));
  SLUICE_TRY(read_ceiling(node, "max_time", values, positive_duration, limits.usual.max_time,
                          limits.allow_up_to.max_time));
  SLUICE_TRY(values.fill(node, "reads", positive<unsigned>, limits.reads));
  SLUICE_TRY(values.fill(node, "reads_per_user", positive<unsigned>, limits.reads_per_user));
  SLUICE_TRY(values.fill(node, "memory", size_from(mib, "1MiB"), limits.memory));
  const auto any_size = size_from(1, "1 byte");
  SLUICE_TRY(values.fill(node, "max_record_body", any_size, limits.max_record_body));
  SLUICE_TRY(values.fill(node, "max_upload", any_size, limits.max_upload));
  limits.disk = std::max(limits.disk, limits.max_upload);
  SLUICE_TRY(values.fill(node, "disk", any_size, limits.disk));
  if (limits.disk < limits.max_upload) {
    if (const YamlNode* given = node.find("max_upload")) return given->refuse("is above disk");
    limits.max_upload = limits.disk;
  }
  SLUICE_TRY(values.fill(node, "request_timeout", positive_duration, limits.request_timeout));
  return limits;
}

}  // namespace sluice::config
