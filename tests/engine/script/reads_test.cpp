#include "engine/script/reads.h"

#include <gtest/gtest.h>

namespace sluice::script {
namespace {

/// `*` for all of it, and otherwise its members in braces.
std::string spelled(const ValueReads& need) {
  if (need.whole) return "*";
  std::string text = "{";
  for (const ValueReads& member : need.members) {
    text.append(text.size() > 1 ? " " : "").append(member.name).append(spelled(member));
  }
  return text + "}";
}

TEST(RecordReads, FollowsChainsOfMembers) {
  const std::pair<const char*, const char*> cases[] = {
      {"return value.items.length > 1 && !value.paid", "{items{length*} paid*}"},
      {"return value && value.a && value.a?.b", "{a{b*}}"},
      {"return value\n  .a ['b-c']?.[\"d\"][0].e", "{a{b-c{d*}}}"},
      {"if (value.a) return value.b / 2", "{a* b*}"},
      {"return value.a.some(x => x.b)", "{a*}"},
      {"return myvalue.a + value2 + valueText", "{}"},
  };
  for (const auto& [body, need] : cases)
    EXPECT_EQ(spelled(reads_of(body).value.need), need) << body;
}

TEST(RecordReads, NeedsAllOfWhatItCannotFollow) {
  for (const char* body :
       {"return value", "return value || 1", "return 'a' in value && 1",
        "return 'a' in // &&\nvalue && 1", "return value[name]", "return value['a' + b]",
        "return value['\\x61']", "return value.f()", "return (value.f)()", "return value.f?.()",
        "return value.f`x`", "return value.f /**/ ()", "return value.größe", "return value?.5:1",
        "delete value.a", "return arguments[1]", "return eval('val' + 'ue')", "return v\\u0061lue",
        "return {...value}"}) {
    EXPECT_EQ(spelled(reads_of(body).value.need), "*") << body;
  }
}

TEST(RecordReads, LeavesOutWhatIsNotNamed) {
  const RecordReads reads = reads_of("return keyText && valueSize > 0");
  EXPECT_TRUE(reads.key.text);
  EXPECT_FALSE(reads.key.parsed || reads.value.any() || reads.headers);
}

TEST(RecordReads, FindsReturnsWithNoValue) {
  EXPECT_EQ(without_bare_returns("return;return\n1;return 1;return(2);returned;{return}return"),
            "void 0;void 0\n1;return 1;return(2);returned;{void 0}void 0");
}

}  // namespace
}  // namespace sluice::script
