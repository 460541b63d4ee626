#include "script/admission.h"

#include <gmock/gmock.h>

#include "base/bytes.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::script {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;

std::optional<std::uint64_t> spare_with(const std::map<std::string, std::string>& files) {
  const test::Scratch root;
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, content);
  }
  return spare_memory(root.path(""));
}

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

TEST(Admission, LetsFourReadsRunAtOnce) {
  std::vector<Admission> running;
  while (running.size() < 4) running.push_back(must(Admission::ask(std::nullopt)));
  EXPECT_THAT(refusal(Admission::ask(std::nullopt)),
              HasSubstr("4 reads with a script are running"));
  running.pop_back();
  EXPECT_TRUE(Admission::ask(std::nullopt));
}

TEST(Admission, GivesOnlyTheWorkersThatMemoryAllows) {
  EXPECT_EQ(must(Admission::ask(400 * mib)).workers(), 3);
  EXPECT_THAT(refusal(Admission::ask(100 * mib)), HasSubstr("memory is short"));
}

}  // namespace
}  // namespace sluice::script
