// Faults that a real broker cannot be made to show on cue. tests/e2e has the rest.

#include "kafka/client/connection.h"

#include "net/core/sasl.h"
#include "net/core/tls.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/fetch.h"
#include "sluice/wire/messages/sasl_authenticate.h"
#include "sluice/wire/messages/sasl_handshake.h"
#include "support/expect.h"
#include "support/loopback.h"

namespace sluice::client {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using test::Caller;
using test::must;
using Script = test::LoopbackServer::Script;

constexpr auto patience = 60s;

wire::RequestHeader hear(const Caller& caller) {
  const std::string size = caller.receive(4) + "\0\0\0\0"s;
  wire::RequestHeader header;
  EXPECT_TRUE(
      wire::decode_header(caller.receive(load_big_endian<std::uint32_t>(size.data())), header));
  return header;
}

/// Answers the next request, and gives its version.
template <typename Response>
wire::Version answer(const Caller& caller, const Response& response,
                     std::optional<wire::Version> version = {}) {
  const wire::RequestHeader request = hear(caller);
  std::string frame(4, '\0');
  EXPECT_TRUE(
      wire::encode_header({request.correlation_id}, Response::api_key, request.api_version, frame));
  EXPECT_TRUE(wire::encode(response, version.value_or(request.api_version), frame));
  store_big_endian(frame.data(), static_cast<std::uint32_t>(frame.size() - 4));
  caller.send(frame);
  return request.api_version;
}

/// Offers Fetch 4 to 11, and SASL.
wire::Version greet(const Caller& caller) {
  return answer(caller,
                wire::ApiVersionsResponse{.api_keys = {{1, 4, 11}, {17, 0, 1}, {36, 0, 2}}});
}

class Connection : public testing::Test {
 protected:
  Result<std::unique_ptr<BrokerConnection>> open(Script script) {
    server_.emplace(std::vector{std::move(script)});
    return BrokerConnection::open(server_->address(), settings, cancel_, patience);
  }

  /// The failure of a fetch that gets `reply`.
  Error fetch_failure(const std::string& reply) {
    const auto connection = must(open([reply](const Caller& caller) {
      greet(caller);
      hear(caller);
      caller.send(reply);
    }));
    return connection->call(wire::FetchRequest(), 11, buffer, patience).error();
  }

  ConnectionSettings settings;
  Buffer buffer;

 private:
  net::CancelSignal cancel_;
  std::optional<test::LoopbackServer> server_;
};

TEST_F(Connection, FallsBackForAnOldBrokerAndFindsTheCommonVersion) {
  const auto connection = must(open([](const Caller& caller) {
    answer(caller, wire::ApiVersionsResponse{.error_code = wire::ErrorCode::UnsupportedVersion}, 0);
    EXPECT_EQ(greet(caller), 0);
  }));
  EXPECT_EQ(must(connection->version<wire::FetchRequest>()), 11);
  EXPECT_EQ(must(connection->version<wire::FetchRequest>(7)), 7);
  EXPECT_EQ(connection->version<wire::FetchRequest>(3).error().fault, Fault::Unsupported);
}

TEST_F(Connection, RecordsStayInTheCallersBuffer) {
  const auto connection = must(open([](const Caller& caller) {
    greet(caller);
    wire::FetchResponse response;
    response.responses.emplace_back().partitions.emplace_back().records = "batches";
    answer(caller, response);
  }));
  const auto response = must(connection->call(wire::FetchRequest(), 11, buffer, patience));
  const Bytes records = *response.responses.at(0).partitions.at(0).records;
  EXPECT_EQ(records, "batches");
  EXPECT_EQ(records.end(), buffer.data() + connection->last_call().response_size);
}

TEST_F(Connection, RefusesABadResponse) {
  EXPECT_EQ(fetch_failure("\x7F\0\0\0"s).fault, Fault::Limit);
  EXPECT_EQ(fetch_failure("\0\0\0\5\0\0\0\2x"s).fault, Fault::Corrupt);
  EXPECT_EQ(fetch_failure("\0\0\0\4\0\0\0\7"s).fault, Fault::Unavailable);
  EXPECT_EQ(fetch_failure("\0\0\1\0\0\0\0\2cut"s).fault, Fault::Unavailable);
}

TEST_F(Connection, ARestartingBrokerIsUnavailableAtEveryStep) {
  EXPECT_EQ(fetch_failure("").fault, Fault::Unavailable);
  settings.sasl = net::plain_login({"u", "p"});
  for (int steps = 0; steps < 3; ++steps) {
    const auto opened = open([steps](const Caller& caller) {
      if (steps > 0) greet(caller);
      if (steps > 1) answer(caller, wire::SaslHandshakeResponse());
    });
    EXPECT_EQ(opened.error().fault, Fault::Unavailable) << opened.error().message;
  }
  settings.tls = must(net::TlsContext::make({}));
  EXPECT_EQ(open([](const Caller&) {}).error().fault, Fault::Unavailable);
}

TEST_F(Connection, KnowsAPortThatIsNotKafka) {
  const Script web = [](const Caller& caller) {
    caller.send("HTTP/1.1 400 Bad Request\r\n\r\n");
    caller.wait_for_hang_up();
  };
  EXPECT_TRUE(test::refusal(open(web)).ends_with("not a Kafka port: it answers in HTTP"));
  settings.tls = must(net::TlsContext::make({}));
  EXPECT_TRUE(test::refusal(open(web)).contains("does not speak TLS"));
}

TEST_F(Connection, LogsInAgainBeforeTheSessionEnds) {
  settings.sasl = net::plain_login({"u", "p"});
  const auto connection = must(open([](const Caller& caller) {
    greet(caller);
    for (const int lifetime : {1, 0}) {
      answer(caller, wire::SaslHandshakeResponse());
      answer(caller, wire::SaslAuthenticateResponse{.session_lifetime_ms = lifetime});
    }
    answer(caller, wire::FetchResponse{.session_id = 7});
  }));
  std::this_thread::sleep_for(1ms);
  EXPECT_EQ(must(connection->call(wire::FetchRequest(), 11, buffer, patience)).session_id, 7);
}

TEST_F(Connection, KeepsASecretThatTheBrokerRepeats) {
  settings.sasl = net::plain_login({"u", "zq"});
  const auto opened = open([](const Caller& caller) {
    greet(caller);
    answer(caller, wire::SaslHandshakeResponse());
    answer(caller, wire::SaslAuthenticateResponse{wire::ErrorCode::SaslAuthenticationFailed,
                                                  "zq is wrong"});
  });
  EXPECT_EQ(opened.error().fault, Fault::Denied);
  EXPECT_FALSE(opened.error().message.contains("zq"));
}

}  // namespace
}  // namespace sluice::client
