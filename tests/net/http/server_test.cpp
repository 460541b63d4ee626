#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>

#include "net/core/listener.h"
#include "net/http/rig.h"

namespace sluice::http {
namespace {

bool has_input(const Client& client, std::chrono::milliseconds wait = 0ms) {
  pollfd asked{client.socket(), POLLIN};
  return ::poll(&asked, 1, static_cast<int>(wait.count())) > 0;
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

/// A handler that answers once it is let go.
struct Held {
  std::atomic<int> waiting = 0;
  std::atomic<bool> released = false;
  Rig::Handler handler = [this](Exchange& exchange) {
    ++waiting;
    eventually([&] { return released || exchange.client_left(); });
    if (released) exchange.respond({.body = "released"});
  };

  Client enter(const Rig& rig) const {
    const int before = waiting;
    Client client = rig.connect();
    client.send(get("/held"));
    EXPECT_TRUE(eventually([&] { return waiting > before; }));
    return client;
  }
};

TEST(Refusals, NameTheCauseRepeatNothingAndClose) {
  const std::string chunked = post("/", {});
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"zq zq zq\r\n\r\n", 400, "does not start with a method"},
      {"GET /zq HTTP/1.1\nHost: h\n\n", 400, "CRLF"},
      {"PRI /zq HTTP/2.0\r\n\r\n", 400, "HTTP/1.1"},
      {get("/zq zq"), 400, "does not start with a method"},
      {get("zq"), 400, "not a path"},
      {get("*"), 400, "not a path"},
      {get("ftp://zq/"), 400, "not a path"},
      {get("http://zq@h/"), 400, "not a path"},
      {get("/%zq"), 400, "%-encoding"},
      {get("/?zq=%"), 400, "%-encoding"},
      {get("/zq#zq"), 400, "%-encoding"},
      {get("/zq%00"), 400, "NUL"},
      {get("/?zq=%FF"), 400, "UTF-8"},
      {get(repeated("/zq", 101)), 400, "more than 100"},
      {get("/?" + repeated("zq&", 101)), 400, "more than 100"},
      {get("/", "zq\r\n"), 400, "malformed"},
      {get("/", "zq : zq\r\n"), 400, "malformed"},
      {get("/", "zq: zq\x01\r\n"), 400, "malformed"},
      {"GET /zq HTTP/1.1\r\n\r\n", 400, "Host"},
      {"GET / HTTP/1.1\r\nHost:\r\n\r\n", 400, "Host"},
      {"GET / HTTP/1.1\r\nHost: zq/zq\r\n\r\n", 400, "Host"},
      {get("/", "host: zq\r\n"), 400, "Host"},
      {get("/", "Content-Length: zq\r\n"), 400, "Content-Length"},
      {get("/", "Content-Length: -1\r\n"), 400, "Content-Length"},
      {get("/", "Content-Length: 99999999999999999999\r\n"), 400, "Content-Length"},
      {post("/", 1, "Content-Length: 2\r\n"), 400, "Content-Length"},
      {post("/", 1, "Transfer-Encoding: chunked\r\n"), 400, "not both"},
      {post("/", {}, "Content-Length: 1\r\n"), 400, "not both"},
      {post("/", {}, "Transfer-Encoding: chunked\r\n"), 400, "chunked"},
      {get("/", "Transfer-Encoding: zq\r\n"), 400, "chunked"},
      {get("/", "Transfer-Encoding: zq, chunked\r\n"), 400, "chunked"},
      {get("/", "Transfer-Encoding: zq\r\nTransfer-Encoding: chunked\r\n"), 400, "chunked"},
      {"POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", 400, "chunked"},
      {chunked + "zq\r\n", 400, "chunk"},
      {chunked + "1\r\nzqzq\r\n", 400, "chunk"},
      {chunked + "1;" + repeated("zq", 40'000), 400, "chunk"},
      {get("/" + repeated("zq", 17'000)), 431, "32 KiB"},
      {get("/", "Long: " + repeated("zq", 17'000) + "\r\n"), 431, "32 KiB"},
      {get("/", repeated("zq: zq\r\n", 100)), 431, "100 headers"},
      {chunked + "0\r\n" + repeated("zq: zq\r\n", 5000), 431, "32 KiB"},
      {post("/", Rig::max_body + 1), 413, "1,048,576 bytes"},
      {chunked + repeated("400\r\n" + repeated("zq", 512) + "\r\n", 1025), 413, "1,048,576 bytes"},
  };
  const Rig rig;
  for (const auto& [request, status, cause] : cases) {
    SCOPED_TRACE(request.substr(0, 120));
    Client client = rig.connect();
    const Answer answer = client.ask(request);
    EXPECT_EQ(answer.status, status);
    EXPECT_THAT(answer.body, testing::AllOf(HasSubstr(cause), Not(HasSubstr("zq"))));
    EXPECT_THAT(answer.head, HasSubstr("Peer: 127.0.0.1"));
    EXPECT_EQ(client.rest(), "");
  }
  EXPECT_EQ(rig.connect().ask(get("/", "Long: " + repeated("zq", 16'000) + "\r\n")).status, 200);
}

TEST(Deadlines, ATrickleGets408) {
  const Rig rig({.request_timeout = 300ms});
  const std::string fast_start = post("/", Rig::max_body) + std::string(Rig::max_body / 2, 'x');
  for (const auto& [start, part] : Pairs{{"GET /", "headers"}, {fast_start, "body"}}) {
    Client client = rig.connect();
    client.send(start);
    for (int sent = 0; sent < 500 && !has_input(client, 20ms); ++sent) client.send("x");
    ASSERT_TRUE(has_input(client));
    const Answer answer = client.answer();
    EXPECT_EQ(answer.status, 408);
    EXPECT_THAT(answer.body, testing::AllOf(HasSubstr(part), HasSubstr("0.3 s")));
  }
}

TEST(Deadlines, ABodyThatKeepsPaceAndAnyUploadMayTakeLonger) {
  const Rig rig({.request_timeout = 1s}, [](Exchange& exchange) {
    exchange.respond({.body = std::string(must(exchange.receive(never)))});
  });
  Client upload = rig.connect();
  upload.send(post("/upload", 1));
  Client client = rig.connect();
  client.send(post("/", 8 * kib * 30));
  for (int i = 0; i < 30; ++i) {
    std::this_thread::sleep_for(50ms);
    client.send(std::string(8 * kib, 'x'));
  }
  EXPECT_EQ(client.answer().status, 200);
  EXPECT_EQ(upload.ask("x").body, "x");
}

TEST(Deadlines, AnIdleConnectionClosesQuietly) {
  EXPECT_EQ(Rig({.request_timeout = 50ms}).connect().rest(), "");
  const Rig rig({.idle_timeout = 50ms});
  Client client = rig.connect();
  EXPECT_EQ(client.ask(get("/")).status, 200);
  EXPECT_EQ(client.rest(), "");
  EXPECT_FALSE(client.was_reset());
}

TEST(Deadlines, AClientThatTakesNoAnswerHoldsNoThreadAndIsDropped) {
  const Rig rig({.answer_timeout = 100ms},
                [](Exchange& exchange) { exchange.respond({.body = std::string(32 * mib, 'x')}); });
  Client client = rig.connect();
  client.send(get("/large"));
  EXPECT_TRUE(eventually([&] { return rig.handled == 1; }));
  pollfd asked{client.socket(), POLLRDHUP};
  EXPECT_EQ(::poll(&asked, 1, 20'000), 1);
  EXPECT_FALSE(client.answer().whole);
}

TEST(Limits, HandlersAreCapped) {
  Held held;
  const Rig rig({.max_handlers = 1}, held.handler);
  Client first = held.enter(rig);
  EXPECT_EQ(rig.connect().ask(get("/")).status, 503);
  EXPECT_EQ(rig.connect().ask(get("/denied")).status, 401);
  held.released = true;
  EXPECT_EQ(first.answer().body, "released");
  EXPECT_EQ(first.ask(get("/")).status, 200);
}

TEST(Limits, TheLongestWaitMakesWayAndAHandlerNever) {
  Held held;
  const Rig rig({.max_connections = 3}, held.handler);
  Client working = held.enter(rig);
  Client slow = rig.connect();
  slow.send(post("/", 9));
  ASSERT_TRUE(eventually([&] { return rig.admitted == 2; }));
  Client idle = rig.connect();
  Client late = rig.connect();
  EXPECT_THAT(slow.answer().body, HasSubstr("too many connections"));
  EXPECT_EQ(rig.connect().ask(get("/")).status, 200);
  EXPECT_EQ(idle.rest(), "");
  EXPECT_EQ(late.ask(get("/")).status, 200);
  held.released = true;
  EXPECT_EQ(working.answer().body, "released");
}

TEST(Limits, TheLargestBodyMakesWayAndGivesItsMemoryBack) {
  const Rig rig({.max_buffered = 100 * kib});
  for (int round = 0; round < 3; ++round) {
    Client large = rig.connect();
    Client small = rig.connect();
    large.send(post("/", mib) + std::string(80 * kib, 'x'));
    small.send(post("/", 40 * kib + 1) + std::string(40 * kib, 'x'));
    EXPECT_EQ(large.answer().status, 503);
    EXPECT_EQ(small.ask("x").status, 200);
    EXPECT_EQ(small.ask(post("/", 90 * kib) + std::string(90 * kib, 'x')).status, 200);
  }
}

TEST(Limits, RunningOutOfDescriptorsIsSurvived) {
  {
    // UBSan opens a pipe when it first checks a type, so the same code runs once while it can.
    const Rig first({.max_connections = 1});
    Client idle = first.connect();
    EXPECT_EQ(first.connect().ask(get("/")).status, 200);
    EXPECT_EQ(idle.rest(), "");
  }
  const Rig rig;
  Client idle = rig.connect();
  EXPECT_EQ(idle.ask(get("/denied")).status, 401);
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  // This leaves one descriptor, which the client takes.
  const rlimit tight{static_cast<rlim_t>(net::Descriptor(::dup(idle.socket())).get()) + 1,
                     usual.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &tight), 0);
  Client client = rig.connect();
  const bool made_way = has_input(idle, 20s);
  ::setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_TRUE(made_way);
  EXPECT_EQ(client.ask(get("/")).status, 200);
}

TEST(Stopping, DrainingAnswersWhatIsUnderWay) {
  Held held;
  const Rig rig({}, held.handler);
  Client idle = rig.connect();
  Client working = held.enter(rig);
  rig.server->drain(10ms);
  EXPECT_EQ(idle.rest(), "");
  EXPECT_THROW((void)rig.connect(), std::runtime_error);
  held.released = true;
  rig.server->drain(1h);
  EXPECT_EQ(rig.handled, 1);
  EXPECT_THAT(working.answer().head, HasSubstr("Connection: close"));
}

TEST(Stopping, DestroyingCutsEveryConnectionAndWaitsForHandlers) {
  Rig rig({}, [](Exchange& exchange) {
    exchange.begin(200, {});
    EXPECT_FALSE(exchange.receive(never));
    EXPECT_TRUE(exchange.client_left());
  });
  Client idle = rig.connect();
  Client client = rig.connect();
  client.send("POST /upload HTTP/1.0\r\nContent-Length: 1\r\n\r\n");
  EXPECT_EQ(client.head().status, 200);
  rig.server.reset();
  EXPECT_EQ(rig.handled, 1);
  EXPECT_EQ(idle.rest() + client.rest(), "");
  EXPECT_TRUE(client.was_reset());
}

TEST(Listening, APortIsRefusedWhileInUseAndFreeAtOnceAfter) {
  Rig rig;
  const net::Address address = rig.server->address();
  EXPECT_EQ(test::refusal(HttpServer::start({.listen = address}, rig)),
            "cannot listen on " + address.to_string() + ": address already in use");
  {
    Client client = rig.connect();
    client.send(get("/", "Connection: close\r\n"));
    client.rest();
  }
  rig.server.reset();
  EXPECT_EQ(Rig({.listen = address}).connect().ask(get("/")).status, 200);
}

TEST(Listening, AConnectionHasItsSocketOptions) {
  const Rig rig;
  Client client = rig.connect();
  client.ask(get("/"));
  int connections = 0;
  for (int socket = 0; socket < 200; ++socket) {
    sockaddr_in place{};
    socklen_t size = sizeof place;
    if (::getsockname(socket, reinterpret_cast<sockaddr*>(&place), &size) != 0 ||
        place.sin_family != AF_INET || ntohs(place.sin_port) != rig.server->address().port) {
      continue;
    }
    ++connections;
    EXPECT_EQ(::fcntl(socket, F_GETFD), FD_CLOEXEC);
    for (const auto& [level, name] :
         {std::pair<int, int>(IPPROTO_TCP, TCP_NODELAY), {SOL_SOCKET, SO_KEEPALIVE}}) {
      int value = 0;
      size = sizeof value;
      ::getsockopt(socket, level, name, &value, &size);
      EXPECT_EQ(value, 1);
    }
  }
  EXPECT_EQ(connections, 2) << "the listener and the one that it accepted";
}

TEST(Listening, Ipv6GivesThePeerAsItIsUsuallyWritten) {
  Rig service;
  for (const auto& [host, peer] : Pairs{{"::1", "::1"}, {"::ffff:127.0.0.1", "127.0.0.1"}}) {
    const auto server = HttpServer::start({.listen = {host}}, service);
    if (server) {
      EXPECT_THAT(Client((*server)->address()).ask("?\r\n").head, HasSubstr("Peer: " + peer));
    } else {
      // A machine may have no IPv6.
      EXPECT_THAT(server.error().message, testing::ContainsRegex("not supported|cannot assign"));
    }
  }
}

TEST(Listening, KnowsLoopbackAddresses) {
  for (const char* host : {"127.0.0.1", "127.9.9.9", "localhost", "::1", "::ffff:127.0.0.1"}) {
    EXPECT_TRUE(net::is_loopback(host)) << host;
  }
  for (const char* host : {"0.0.0.0", "::", "192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", ""}) {
    EXPECT_FALSE(net::is_loopback(host)) << host;
  }
}

}  // namespace
}  // namespace sluice::http
