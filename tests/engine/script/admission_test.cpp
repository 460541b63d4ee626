#include "engine/script/admission.h"

#include <gmock/gmock.h>

#include "base/core/bytes.h"
#include "support/expect.h"

namespace sluice::script {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;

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
