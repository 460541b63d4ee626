#include "base/core/memory_cap.h"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include "base/core/bytes.h"
#include "base/core/strings.h"

namespace sluice {
namespace {

using Path = std::filesystem::path;
using Amount = std::optional<std::uint64_t>;

/// The word after `label` in a file, or with no label its first word, if that is a number.
Amount number_in(const Path& file, std::string_view label = {}) {
  std::ifstream words(file);
  std::string word;
  while (!label.empty() && words >> word && word != label) {
  }
  return words >> word ? parse_integer<std::uint64_t>(word) : std::nullopt;
}

/// Where one version of control groups keeps its figures.
struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* inactive_cache;
  const char* active_cache;
};

constexpr CgroupFiles version_1{"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_inactive_file",
                                "total_active_file"};
constexpr CgroupFiles version_2{"/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file",
                                "active_file"};

Amount spare_in(const Path& group, const CgroupFiles& files) {
  const Amount limit = number_in(group / files.limit);
  if (!limit) return std::nullopt;
  const std::uint64_t usage = number_in(group / files.usage).value_or(0);
  const std::uint64_t cache = number_in(group / "memory.stat", files.inactive_cache).value_or(0) +
                              number_in(group / "memory.stat", files.active_cache).value_or(0);
  return *limit - std::min(*limit, usage - std::min(usage, cache));
}

/// The least of the machine's figure `label`, and of what `measure` finds in each control group.
Amount least_around(const std::string& root, std::string_view label,
                    Amount (*measure)(const Path&, const CgroupFiles&)) {
  Amount least = number_in(root + "/proc/meminfo", label);
  if (least) *least *= kib;

  // Each line is "ID:CONTROLLERS:PATH", and version 2 names no controllers.
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    if (!fields[1].empty() && !std::ranges::contains(split(fields[1], ','), "memory")) continue;
    const CgroupFiles& files = fields[1].empty() ? version_2 : version_1;
    // A container may see its own group at the mount, under whatever path.
    Path group(line.substr(fields[0].size() + fields[1].size() + 2));
    for (;; group = group.parent_path()) {
      if (const Amount amount = measure(root + files.mount + group.native(), files)) {
        least = std::min(least.value_or(*amount), *amount);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

std::uint64_t memory_cap(const std::string& root) {
  const auto limit_in = [](const Path& group, const CgroupFiles& files) {
    return number_in(group / files.limit);
  };
  std::uint64_t cap =
      least_around(root, "MemTotal:", limit_in).value_or(std::numeric_limits<std::uint64_t>::max());
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0)
      cap = std::min<std::uint64_t>(cap, limit.rlim_cur);
  }
  return cap;
}

Amount spare_memory(const std::string& root) {
  return least_around(root, "MemAvailable:", spare_in);
}

}  // namespace sluice
