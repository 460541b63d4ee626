#include "base/core/memory_cap.h"

#include <gtest/gtest.h>

#include "base/core/bytes.h"
#include "support/scratch.h"

namespace sluice {
namespace {

using SystemFiles = std::map<std::string, std::string>;

auto measured_with(auto measure, const SystemFiles& files) {
  const test::Scratch root;
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, content);
  }
  return measure(root.path(""));
}

auto spare_with(const SystemFiles& files) { return measured_with(spare_memory, files); }

TEST(SpareMemory, IsTheLeastOfTheMachineAndItsControlGroups) {
  const std::pair machine("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   5000 kB\n");
  EXPECT_EQ(spare_with({}), std::nullopt);
  EXPECT_EQ(spare_with({machine}), 5000 * kib);
  EXPECT_EQ(spare_with({machine,
                        {"proc/self/cgroup", "0::/pod/box\n"},
                        {"sys/fs/cgroup/pod/box/memory.max", "max\n"},
                        {"sys/fs/cgroup/pod/memory.max", "1000\n"},
                        {"sys/fs/cgroup/pod/memory.current", "900\n"},
                        {"sys/fs/cgroup/pod/memory.stat",
                         "anon 850\ninactive_file 30\nactive_file 20\n"}}),
            150);
  EXPECT_EQ(spare_with({machine,
                        {"proc/self/cgroup", "5:cpu:/other\n4:memory:/seen/from/outside\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"},
                        {"sys/fs/cgroup/memory/memory.usage_in_bytes", "1200\n"}}),
            0);
  EXPECT_GT(spare_memory(), 0);
}

TEST(MemoryCap, IsTheLeastLimitHoweverMuchIsInUse) {
  const std::pair machine("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   5000 kB\n");
  EXPECT_EQ(measured_with(memory_cap, {machine}), 9000 * kib);
  EXPECT_EQ(measured_with(memory_cap, {machine,
                                       {"proc/self/cgroup", "0::/pod/box\n"},
                                       {"sys/fs/cgroup/pod/box/memory.max", "max\n"},
                                       {"sys/fs/cgroup/pod/memory.max", "1000\n"},
                                       {"sys/fs/cgroup/pod/memory.current", "900\n"}}),
            1000);
}

}  // namespace
}  // namespace sluice
