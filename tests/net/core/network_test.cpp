#include "net/core/network.h"

#include <gtest/gtest.h>

#include "support/expect.h"

namespace sluice::net {
namespace {

TEST(Network, HoldsTheAddressesThatShareItsPrefix) {
  const std::tuple<const char*, const char*, bool> cases[] = {
      {"10.0.0.7", "10.0.0.7", true},        {"10.0.0.7", "10.0.0.6", false},
      {"10.0.0.7", "::ffff:10.0.0.7", true}, {"10.9.9.9/8", "10.255.0.1", true},
      {"172.16.0.0/12", "172.31.9.9", true}, {"172.16.0.0/12", "172.32.0.0", false},
      {"0.0.0.0/0", "192.0.2.1", true},      {"0.0.0.0/0", "::1", false},
      {"fd00::/8", "fdff::1", true},         {"fd00::/8", "fc00::1", false},
      {"fe80::/10", "fe80::1%eth0", true},   {"::1", "127.0.0.1", false},
      {"::/0", "localhost", false},          {"::/0", "", false}};
  for (const auto& [block, address, held] : cases)
    EXPECT_EQ(test::must(Network::parse(block)).holds(address), held) << block << " " << address;
}

TEST(Network, RefusesWhatIsNoBlock) {
  for (const char* text : {"", "localhost", "10.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1",
                           "::/129", "10.0.0.1:80", "[::1]", "fe80::1%eth0", "10.0.0.0/8/8"})
    EXPECT_FALSE(Network::parse(text)) << text;
}

}  // namespace
}  // namespace sluice::net
