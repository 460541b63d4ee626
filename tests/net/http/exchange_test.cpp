#include "net/http/rig.h"

namespace sluice::http {
namespace {

/// No two stretches of it are alike, so a piece that is lost or repeated shows.
std::string numbers(std::size_t size) {
  std::string text;
  for (std::uint64_t next = 0; text.size() < size; ++next) {
    text += std::to_string(next) + std::string(200, ' ');
  }
  return text.substr(0, size);
}

/// Answers with the upload, or with what went wrong.
void echo_upload(Exchange& exchange) {
  std::string all;
  while (true) {
    const auto piece = exchange.receive(never);
    if (!piece) return exchange.respond({.status = 400, .body = piece.error().message});
    if (piece->empty()) return exchange.respond({.body = all});
    all += *piece;
  }
}

/// Each runs plain and with TLS.
class Exchanges : public testing::TestWithParam<bool> {
 protected:
  Options options{.tls = GetParam() ? make_credentials() : nullptr};
};

INSTANTIATE_TEST_SUITE_P(Http, Exchanges, testing::Bool(),
                         [](const auto& run) { return run.param ? "Tls" : "Plain"; });

TEST_P(Exchanges, AHandlerSeesTheDecodedRequest) {
  std::vector<HttpServerRequest> seen;
  const Rig rig(options, [&](Exchange& exchange) {
    seen.push_back(exchange.request());
    exchange.respond({});
  });
  Client client = rig.connect();
  client.ask(get("/a%2Fb/./c+%C3%A9//?x=1+%26&&y&x=", "X-Name:  Two Words \r\n"));
  client.ask(get("http://other:81/p"));
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(seen[0].method, "GET");
  EXPECT_THAT(seen[0].path, testing::ElementsAre("a/b", ".", "c+é", "", ""));
  EXPECT_EQ(seen[0].query, (Pairs{{"x", "1 &"}, {"y", ""}, {"x", ""}}));
  EXPECT_EQ(seen[0].header("x-name"), "Two Words");
  EXPECT_EQ(seen[0].header("absent"), std::nullopt);
  EXPECT_EQ(seen[0].peer, "127.0.0.1");
  EXPECT_EQ(seen[0].tls, GetParam());
  EXPECT_EQ(seen[1].headers, (Pairs{{"host", "other:81"}}));
}

TEST_P(Exchanges, PipelinedRequestsAreAnsweredInOrderHoweverTheyAreSplit) {
  const Rig rig(options, echo_upload);
  const std::string chunks = "2;x=y\r\nch\r\n3\r\nunk\r\n0\r\nTrailer: t\r\n\r\n";
  const std::string requests = post("/", 3) + "one\r\n" + get("/denied") + post("/", {}) + chunks +
                               post("/upload", 2) + "up" + post("/upload", {}) + chunks +
                               get("/", "Connection: close\r\n") + get("/denied");
  for (const std::size_t size : {std::size_t{1}, std::size_t{7}, requests.size()}) {
    Client client = rig.connect();
    for (std::size_t at = 0; at + get("/denied").size() < requests.size(); at += size) {
      client.send(requests.substr(at, size));
    }
    for (const char* body : {"one", "denied", "chunk", "up", "chunk"}) {
      EXPECT_EQ(client.answer().body, body) << size;
    }
    EXPECT_THAT(client.answer().head, HasSubstr("Connection: close"));
    EXPECT_EQ(client.rest(), "");
  }
}

TEST_P(Exchanges, LargeBodiesArriveWholeBothWays) {
  const Rig rig(options, echo_upload);
  Client client = rig.connect();
  for (const auto& [path, size] : {std::pair("/", Rig::max_body), {"/upload", 12 * mib}}) {
    const std::string body = numbers(size);
    EXPECT_TRUE(client.ask(post(path, size) + body).body == body) << path;
  }
}

TEST_P(Exchanges, AStreamKeepsItsPiecesInOrder) {
  const std::string all = numbers(16 * mib);
  const Rig rig(options, [&](Exchange& exchange) {
    exchange.begin(200, {{"Content-Type", "text/plain"}});
    for (std::size_t at = 0, size = 0; at < all.size(); at += size, size += 1 + size / 16) {
      must(exchange.send(Bytes(all).substr(at, size), never));
    }
    exchange.finish();
  });
  Client client = rig.connect();
  const Answer answer = client.ask(get("/stream"));
  EXPECT_TRUE(answer.whole);
  EXPECT_TRUE(answer.body == all);
  EXPECT_EQ(client.ask(get("/")).status, 200);
}

TEST_P(Exchanges, AnAnswerMayFlowWhileAnUploadDoes) {
  const Rig rig(options, [](Exchange& exchange) {
    exchange.begin(200, {});
    for (Bytes piece; !(piece = must(exchange.receive(never))).empty();) {
      must(exchange.send(piece, never));
    }
    exchange.finish();
  });
  Client client = rig.connect();
  client.send(post("/upload", {}, "Expect: 100-continue\r\n"));
  EXPECT_EQ(client.head().status, 100);
  EXPECT_EQ(client.head().status, 200);
  client.send("1\r\na\r\n");
  EXPECT_EQ(client.chunk(), "a");
  client.send("0\r\n\r\n");
  EXPECT_EQ(client.chunk(), "");
}

TEST_P(Exchanges, OnlyABodyThatIsWantedIsInvited) {
  const Rig rig(options, echo_upload);
  const std::string expect = "Expect: 100-Continue\r\n";
  for (const char* path : {"/", "/upload"}) {
    Client client = rig.connect();
    client.send(post(path, 2, expect));
    EXPECT_EQ(client.head().status, 100);
    EXPECT_EQ(client.ask("ok").body, "ok");
  }
  EXPECT_EQ(rig.connect().ask(post("/denied", 2, expect)).status, 401);
  EXPECT_EQ(rig.connect().ask(post("/", Rig::max_body + 1, expect)).status, 413);
}

TEST_P(Exchanges, AnEarlyAnswerReachesAClientThatIsStillSending) {
  const Rig rig(options, [](Exchange& exchange) { exchange.respond({.status = 403}); });
  const std::string body(16 * mib, 'x');
  for (const auto& [path, status] : {std::pair("/", 413), {"/denied", 401}, {"/upload", 403}}) {
    Client client = rig.connect();
    EXPECT_TRUE(client.send(post(path, body.size()) + body));
    const Answer answer = client.answer();
    EXPECT_EQ(answer.status, status);
    EXPECT_THAT(answer.head, HasSubstr("Connection: close"));
    EXPECT_EQ(client.rest(), "");
  }
}

TEST_P(Exchanges, AnUploadThatIsCutOrMalformedIsAnError) {
  std::optional<Fault> fault;
  const Rig rig(options, [&](Exchange& exchange) {
    echo_upload(exchange);
    fault = exchange.receive(never).error().fault;
  });
  EXPECT_THAT(rig.connect().ask(post("/upload", {}) + "1\r\na\r\nzz\r\n").body, HasSubstr("chunk"));
  ASSERT_TRUE(eventually([&] { return rig.handled == 1; }));
  EXPECT_EQ(fault, Fault::Invalid);
  Client client = rig.connect();
  client.send(post("/upload", 10) + "short");
  ::shutdown(client.socket(), SHUT_WR);
  ASSERT_TRUE(eventually([&] { return rig.handled == 2; }));
  EXPECT_EQ(fault, Fault::Cancelled);
}

TEST_P(Exchanges, SomeAnswersHaveNoBody) {
  const Rig rig(options, [](Exchange& exchange) {
    const std::string& path = exchange.request().path[0];
    if (path != "stream") return exchange.respond({.status = std::stoi(path), .body = "body"});
    exchange.begin(200, {});
    must(exchange.send("body", never));
    exchange.finish();
  });
  Client client = rig.connect();
  client.send("HEAD /200 HTTP/1.1\r\nHost: h\r\n\r\n" + get("/204") +
              "HEAD /stream HTTP/1.1\r\nHost: h\r\n\r\n");
  EXPECT_THAT(client.head().head, HasSubstr("Content-Length: 4\r\n"));
  const Answer empty = client.head();
  EXPECT_EQ(empty.status, 204);
  EXPECT_THAT(empty.head, Not(HasSubstr("Content-Length")));
  EXPECT_EQ(client.head().status, 200);
  EXPECT_EQ(client.rest(), "");
}

TEST_P(Exchanges, AHandlerCannotBreakTheHead) {
  const Rig rig(options, [](Exchange& exchange) {
    exchange.respond({418, {{"A", "1\r\nB: 2"}, {"content-length", "9"}, {"C", "3"}}, "x"});
  });
  EXPECT_THAT(rig.connect().ask(get("/x")).head,
              testing::MatchesRegex("HTTP/1.1 418 [^\r]*\r\nDate: [^\r]* GMT\r\nC: 3\r\n"
                                    "Content-Length: 1\r\n\r\n"));
}

TEST_P(Exchanges, EveryClientSeesACut) {
  const Rig rig(options, [](Exchange& exchange) {
    const std::string& how = exchange.request().path[0];
    if (how == "silent") return;
    exchange.begin(200, {});
    must(exchange.send("part", never));
    if (how == "fail") throw std::runtime_error("from handle");
    if (how == "finish") exchange.finish();
  });
  for (const std::string version : {"1.0", "1.1"}) {
    for (const std::string how : {"finish", "return", "fail", "silent", "throw"}) {
      const Answer answer =
          rig.connect().ask(formatted("GET /{} HTTP/{}\r\nHost: h\r\n\r\n", how, version));
      EXPECT_EQ(answer.whole, how == "finish") << how << version;
      if (how == "finish" || (how == "return" && version == "1.1")) {
        EXPECT_EQ(answer.body, "part");
      }
    }
  }
}

TEST_P(Exchanges, AnOldClientKeepsItsConnectionOnlyIfItAsks) {
  const Rig rig(options);
  Client client = rig.connect();
  EXPECT_THAT(client.ask("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n").head,
              HasSubstr("Connection: keep-alive"));
  EXPECT_EQ(client.ask("GET / HTTP/1.0\r\n\r\n").status, 200);
  EXPECT_EQ(client.rest(), "");
}

TEST_P(Exchanges, AClientThatLeavesIsNoticedWithNothingWritten) {
  const Rig rig(options, [](Exchange& exchange) {
    EXPECT_FALSE(exchange.client_left());
    exchange.begin(200, {});
    EXPECT_TRUE(eventually([&] { return exchange.client_left(); }));
    EXPECT_EQ(exchange.send("x", never).error().fault, Fault::Cancelled);
  });
  {
    Client client = rig.connect();
    client.send(get("/wait"));
    EXPECT_EQ(client.head().status, 200);
    client.send(get("/unread"));
  }
  EXPECT_TRUE(eventually([&] { return rig.handled == 1; }));
}

TEST_P(Exchanges, AClientThatLeavesEndsAWriteWithNoSignal) {
  const Rig rig(options, [](Exchange& exchange) {
    exchange.begin(200, {});
    EXPECT_EQ(exchange.send(std::string(32 * mib, 'x'), never).error().fault, Fault::Cancelled);
  });
  {
    Client client = rig.connect();
    client.send(get("/large"));
    EXPECT_EQ(client.head().status, 200);
  }
  EXPECT_TRUE(eventually([&] { return rig.handled == 1; }));
}

TEST_P(Exchanges, GivingUpEndsAWaitAndCutsTheAnswer) {
  const Rig rig(options, [](Exchange& exchange) {
    int asked = 0;
    const GiveUp every_other = [&] { return ++asked % 2 == 0; };
    EXPECT_EQ(exchange.receive(every_other).error().fault, Fault::Cancelled);
    exchange.begin(200, {});
    EXPECT_EQ(exchange.send(std::string(32 * mib, 'x'), every_other).error().fault,
              Fault::Cancelled);
    EXPECT_EQ(asked, 4);
    EXPECT_FALSE(exchange.send("more", never));
    exchange.finish();
  });
  Client client = rig.connect();
  client.send(post("/upload", 1));
  ASSERT_TRUE(eventually([&] { return rig.handled == 1; }));
  EXPECT_FALSE(client.answer().whole);
}

}  // namespace
}  // namespace sluice::http
