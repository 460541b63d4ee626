#include "script/admission.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <limits>

#include "base/strings.h"
#include "base/units.h"
#include "script/limits.h"

namespace sluice::script {
namespace {

using Path = std::filesystem::path;
using Amount = std::optional<std::uint64_t>;

/// A worker at its limit, with its buffers and its thread's share of the read.
constexpr std::uint64_t worker_memory = 2 * max_memory;
constexpr std::uint64_t most_workers = 1024;

std::atomic<unsigned> admitted = 0;

/// The word after `label` in a file, or with no label its first word, if that is a number.
Amount number_in(const Path& file, std::string_view label = {}) {
  std::ifstream words(file);
  std::string word;
  while (!label.empty() && words >> word && word != label) {
  }
  return words >> word ? parse_integer<std::uint64_t>(word) : std::nullopt;
}

/// Where one version of control groups keeps its figures.
struct Layout {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* inactive_cache;
  const char* active_cache;
};

constexpr Layout version_1{"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                           "memory.usage_in_bytes", "total_inactive_file", "total_active_file"};
constexpr Layout version_2{"/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file",
                           "active_file"};

Amount spare_in(const Path& group, const Layout& layout) {
  const Amount limit = number_in(group / layout.limit);
  if (!limit) return std::nullopt;
  const std::uint64_t usage = number_in(group / layout.usage).value_or(0);
  const std::uint64_t cache = number_in(group / "memory.stat", layout.inactive_cache).value_or(0) +
                              number_in(group / "memory.stat", layout.active_cache).value_or(0);
  return *limit - std::min(*limit, usage - std::min(usage, cache));
}

}  // namespace

Amount spare_memory(const std::string& root) {
  Amount least = number_in(root + "/proc/meminfo", "MemAvailable:");
  if (least) *least *= kib;

  // Each line is "ID:CONTROLLERS:PATH", and version 2 names no controllers.
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    if (!fields[1].empty() && !std::ranges::contains(split(fields[1], ','), "memory")) continue;
    const Layout& layout = fields[1].empty() ? version_2 : version_1;
    // A container may see its own group at the mount, under whatever path.
    Path group(line.substr(fields[0].size() + fields[1].size() + 2));
    for (;; group = group.parent_path()) {
      if (const Amount spare = spare_in(root + layout.mount + group.native(), layout)) {
        least = std::min(least.value_or(*spare), *spare);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

Result<Admission> Admission::ask(std::optional<std::uint64_t> spare) {
  const std::uint64_t workers =
      spare ? std::min(*spare / worker_memory, most_workers) : most_workers;
  if (workers == 0) {
    return fail(
        Fault::Unavailable,
        "memory is short: a read with a script needs {} and {} is free, so try again in a moment",
        format_size(worker_memory), format_size(*spare));
  }
  for (unsigned now = admitted; now < max_reads;) {
    if (admitted.compare_exchange_weak(now, now + 1))
      return Admission(static_cast<unsigned>(workers));
  }
  return fail(Fault::Unavailable, "{} reads with a script are running, so try again in a moment",
              max_reads);
}

Admission::~Admission() {
  if (workers_ != 0) --admitted;
}

}  // namespace sluice::script
