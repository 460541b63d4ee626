#include "net/core/stream.h"

#include "net/core/tls.h"
#include "support/expect.h"
#include "support/loopback.h"

namespace sluice::net {
namespace {

using namespace std::chrono_literals;
using test::Caller;
using test::LoopbackServer;
using test::must;
using test::refusal;

constexpr auto patience = 60s;

TEST(Address, ReadsEverySpelling) {
  EXPECT_EQ(must(parse_address("kafka-1", 9)), (Address{"kafka-1", 9}));
  EXPECT_EQ(must(parse_address("10.0.0.1:9093", 9)), (Address{"10.0.0.1", 9093}));
  EXPECT_EQ(must(parse_address("[::1]:9093", 9)).to_string(), "[::1]:9093");
  EXPECT_EQ(must(parse_address("[::1]", 9)), (Address{"::1", 9}));
  EXPECT_EQ(must(parse_address("::1", 9)), (Address{"::1", 9}));
}

TEST(Address, RefusesTheRestWithoutRepeatingIt) {
  for (const char* text :
       {"", ":1", "zq:", "zq:0", "zq:65536", "a:zq", "[zq", "[::1]zq", "u:zq@h", "a/zq"}) {
    EXPECT_FALSE(refusal(parse_address(text, 9)).contains("zq")) << text;
  }
}

TEST(BlockingStream, CarriesMoreThanTheSocketHolds) {
  const std::string sent(8 * mib, 'x');
  const LoopbackServer server({[&](const Caller& c) { c.send(c.receive(sent.size())); }});
  const CancelSignal cancel;
  auto stream =
      must(BlockingStream::connect({"localhost", server.address().port}, cancel, patience));
  must(stream.write(sent, patience));
  std::string received(sent.size(), '\0');
  must(stream.read(received, patience));
  EXPECT_TRUE(received == sent);
}

TEST(BlockingStream, TimesSilenceAndNotTheWholeRead) {
  const LoopbackServer server({[](const Caller& caller) {
    for (int i = 0; i < 250; ++i) {
      std::this_thread::sleep_for(20ms);
      caller.send("x");
    }
    caller.wait_for_hang_up();
  }});
  const CancelSignal cancel;
  auto stream = must(BlockingStream::connect(server.address(), cancel, patience));
  std::string received(250, '\0');
  must(stream.read(received, 4s));
  EXPECT_EQ(refusal(stream.read(received, 20ms)), "no answer within 0.02 s");
  EXPECT_FALSE(stream.hung_up());
}

TEST(BlockingStream, AnotherThreadEndsAWait) {
  const LoopbackServer server({&Caller::wait_for_hang_up});
  CancelSignal cancel;
  auto stream = must(BlockingStream::connect(server.address(), cancel, patience));
  const std::jthread other([&] {
    EXPECT_TRUE(cancel.sleep(20ms));
    cancel.fire();
  });
  EXPECT_EQ(stream.start_tls(*must(TlsContext::make({})), 1h).error().fault, Fault::Cancelled);
  EXPECT_FALSE(cancel.sleep(1h));
  EXPECT_EQ(BlockingStream::connect(server.address(), cancel, 1h).error().fault, Fault::Cancelled);
}

TEST(BlockingStream, WritingToAClosedPeerRaisesNoSignal) {
  const LoopbackServer server({[](const Caller&) {}});
  const CancelSignal cancel;
  auto stream = must(BlockingStream::connect(server.address(), cancel, patience));
  EXPECT_EQ(refusal(stream.write(std::string(32 * mib, 'x'), patience)),
            "it closed the connection");
  EXPECT_FALSE(stream.write("x", patience));
  EXPECT_TRUE(stream.hung_up());
}

TEST(BlockingStream, NamesARefusal) {
  const LoopbackServer closed({});
  EXPECT_EQ(refusal(BlockingStream::connect(closed.address(), CancelSignal(), patience)),
            "connection refused");
}

TEST(BlockingStream, SendsTheHostNameButNotAnIpAddress) {
  for (const std::string host : {"localhost", "127.0.0.1"}) {
    std::string hello;
    {
      const LoopbackServer server({[&](const Caller& caller) {
        hello = caller.receive(load_big_endian<std::uint16_t>(caller.receive(5).data() + 3));
      }});
      const CancelSignal cancel;
      auto stream = must(BlockingStream::connect({host, server.address().port}, cancel, patience));
      EXPECT_EQ(stream.start_tls(*must(TlsContext::make({})), patience).error().fault,
                Fault::Unavailable);
    }
    EXPECT_EQ(hello.contains(host), host == "localhost");
  }
}

}  // namespace
}  // namespace sluice::net
