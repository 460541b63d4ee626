#include "base/core/base64.h"

#include <gtest/gtest.h>

#include "support/expect.h"

namespace sluice {
namespace {

TEST(Base64, PadsOnlyTheStandardAlphabet) {
  const Bytes bytes("\xFF\x00\xC3\x28", 4);
  EXPECT_EQ(base64_encode(bytes), "/wDDKA==");
  EXPECT_EQ(base64_encode(bytes, Base64::Url), "_wDDKA");
  EXPECT_EQ(base64_decode("/wDDKA=="), bytes);
  EXPECT_EQ(base64_decode("_wDDKA"), bytes);
  EXPECT_EQ(base64_decode("_wDDKA="), bytes);
  EXPECT_EQ(base64_decode("-_+/"), base64_decode("+/+/"));
}

TEST(Base64, RoundTripsEveryLength) {
  std::string bytes;
  for (int i = 0; i < 300; ++i, bytes += static_cast<char>(i * 37)) {
    EXPECT_EQ(base64_decode(base64_encode(bytes)), bytes);
  }
}

TEST(Base64, RefusesOtherText) {
  EXPECT_EQ(base64_decode("a"), std::nullopt);
  for (const char* text : {"ab d", "abcd\n", "ab\r\ncd", "ab===", "abcd====", "ab=d"})
    EXPECT_EQ(base64_decode(text), std::nullopt) << text;
}

}  // namespace
}  // namespace sluice
