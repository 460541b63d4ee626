#pragma once

#include <gmock/gmock.h>
#include <poll.h>
#include <sys/mman.h>

#include <atomic>
#include <future>
#include <mutex>

#include "kafka/protocol/frame.h"
#include "proxy/runtime/proxy.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/fetch.h"
#include "sluice/wire/messages/heartbeat.h"
#include "sluice/wire/messages/metadata.h"
#include "sluice/wire/messages/produce.h"
#include "support/expect.h"
#include "support/loopback.h"

// Null unless a sanitizer is linked in.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __sanitizer_set_report_fd(void* descriptor);

namespace sluice::proxy::rig {

using namespace std::chrono_literals;
using test::must;

inline constexpr auto patience = 60s;
/// Every request of these tests has it.
inline constexpr wire::Version version = 4;

inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = Clock::now() + patience;
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

/// Keeps standard error for as long as it lives, but for a sanitizer's reports.
class Log {
 public:
  Log() {
    static const int real = ::dup(STDERR_FILENO);
    real_ = real;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how it takes a descriptor.
    if (__sanitizer_set_report_fd) __sanitizer_set_report_fd(reinterpret_cast<void*>(long{real}));
    ::dup2(file_.get(), STDERR_FILENO);
  }
  ~Log() {
    ::dup2(real_, STDERR_FILENO);
    if (testing::Test::HasFailure()) std::fputs(text().c_str(), stderr);
  }

  [[nodiscard]] std::vector<std::string> lines_with(std::string_view part) const {
    std::vector<std::string> found;
    std::istringstream all(text());
    for (std::string line; std::getline(all, line);) {
      if (line.contains(part)) found.push_back(line);
    }
    return found;
  }

  [[nodiscard]] std::vector<std::string> wait_for(std::string_view part) const {
    eventually([&] { return !lines_with(part).empty(); });
    return lines_with(part);
  }

 private:
  [[nodiscard]] std::string text() const {
    std::string all(mib, '\0');
    all.resize(static_cast<std::size_t>(::pread(file_.get(), all.data(), all.size(), 0)));
    return all;
  }

  net::Descriptor file_{::memfd_create("log", 0)};
  int real_;
};

/// Without its size. Empty if the other side has hung up.
inline std::string receive_frame(const test::Caller& from) {
  const std::string size = from.receive(4);
  return size.size() < 4 ? "" : from.receive(load_big_endian<std::uint32_t>(size.data()));
}

/// A broker for any number of connections. A Heartbeat's generation comes back as its throttle
/// time, and a Fetch gets the records of the last Produce.
class Broker {
 public:
  Broker() {
    ::listen(port_.socket(), SOMAXCONN);
    acceptor_ = std::jthread([this] {
      std::vector<std::jthread> servers;
      for (int next = 0; (next = ::accept(port_.socket(), nullptr, nullptr)) >= 0;) {
        servers.emplace_back([this, next] { serve({net::Descriptor(next)}); });
      }
    });
  }
  ~Broker() { ::shutdown(port_.socket(), SHUT_RDWR); }

  [[nodiscard]] const net::Address& address() const { return port_.address(); }

  std::atomic<int> heartbeats = 0;
  std::atomic<int> produced_partitions = 0;

 private:
  static constexpr wire::Version newest_offered = 2;

  void serve(const test::Caller& proxy) {
    for (std::string frame; !(frame = receive_frame(proxy)).empty();) {
      wire::RequestHeader header;
      const Bytes body = must(wire::decode_header(frame, header));
      const auto decoded = [&](auto request) {
        EXPECT_TRUE(wire::decode(body, header.api_version, request));
        return request;
      };
      const auto answer = [&](const auto& response) {
        std::string out(4, '\0');
        EXPECT_TRUE(
            wire::encode_header({header.correlation_id}, header.api_key, header.api_version, out));
        EXPECT_TRUE(wire::encode(response, header.api_version, out));
        store_big_endian(out.data(), static_cast<std::int32_t>(out.size() - 4));
        proxy.send(out);
      };
      if (header.api_key == wire::ApiKey::Heartbeat) {
        ++heartbeats;
        // A filter's own has a negative generation, and has to be in a version that was offered.
        const std::int32_t generation = decoded(wire::HeartbeatRequest()).generation_id;
        EXPECT_EQ(header.api_version, generation < 0 ? newest_offered : version);
        answer(wire::HeartbeatResponse{.throttle_time_ms = generation});
      } else if (header.api_key == wire::ApiKey::Produce) {
        const auto request = decoded(wire::ProduceRequest());
        store(request);
        if (request.acks != 0) answer(wire::ProduceResponse());
      } else if (header.api_key == wire::ApiKey::Fetch) {
        const std::string records = stored();
        answer(wire::FetchResponse{
            .responses = {{.topic = "t", .partitions = {{.records = records}}}}});
      } else if (header.api_key == wire::ApiKey::ApiVersions) {
        wire::ApiVersionsResponse offer;
        for (const auto key : {wire::ApiKey::Heartbeat, wire::ApiKey::Metadata}) {
          offer.api_keys.push_back(
              {.api_key = std::to_underlying(key), .max_version = newest_offered});
        }
        answer(offer);
      } else {
        answer(wire::MetadataResponse());
      }
    }
  }

  void store(const wire::ProduceRequest& request) {
    const std::scoped_lock lock(mutex_);
    for (const auto& partition : request.topic_data.at(0).partition_data) {
      records_ = partition.records.value_or("");
      ++produced_partitions;
    }
  }

  std::string stored() {
    const std::scoped_lock lock(mutex_);
    return records_;
  }

  std::mutex mutex_;
  std::string records_;
  test::LoopbackServer port_{{}};
  std::jthread acceptor_;
};

template <wire::Message M>
std::string frame_of(const M& request, std::int32_t correlation_id = 0) {
  std::string frame;
  EXPECT_TRUE(wire::encode_request(request, version, correlation_id, "rig", frame));
  return frame;
}

inline wire::ProduceRequest produce(std::int16_t acks, Bytes records) {
  return {.acks = acks, .topic_data = {{.name = "t", .partition_data = {{.records = records}}}}};
}

class Client {
 public:
  explicit Client(std::uint16_t port) {
    const sockaddr_in place{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const timeval limit{.tv_sec = patience.count()};
    ::setsockopt(socket(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    ::setsockopt(socket(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    EXPECT_EQ(::connect(socket(), reinterpret_cast<const sockaddr*>(&place), sizeof place), 0);
  }

  [[nodiscard]] int socket() const { return end_.socket.get(); }

  void send_bytes(const std::string& bytes) const { end_.send(bytes); }

  template <wire::Message M>
  void send(const M& request) const {
    send_bytes(frame_of(request));
  }

  /// Its `records` last until the next call.
  template <wire::Message M>
  M receive() {
    frame_ = receive_frame(end_);
    M response;
    must(wire::decode_response(frame_, version, response));
    return response;
  }

  template <wire::Message M>
  M::Response call(const M& request) {
    send(request);
    return receive<typename M::Response>();
  }

  /// Whether a Heartbeat for `group` gets the broker's answer.
  bool is_served(std::string group = "") {
    return call(wire::HeartbeatRequest{.group_id = std::move(group), .generation_id = 7})
               .throttle_time_ms == 7;
  }

  /// A proxy that stops waits a while for clients that have not.
  void hang_up() const { ::shutdown(socket(), SHUT_WR); }

  /// Waits for the proxy to close, or to send something.
  [[nodiscard]] bool is_closed() const {
    char byte = 0;
    const ssize_t count = ::recv(socket(), &byte, 1, 0);
    return count == 0 || (count < 0 && errno == ECONNRESET);
  }

  /// Writes `bytes` until the socket has taken none for a while, and returns the rest.
  [[nodiscard]] Bytes send_until_blocked(Bytes bytes) const {
    pollfd room{.fd = socket(), .events = POLLOUT};
    while (!bytes.empty() && ::poll(&room, 1, 300) > 0) {
      const ssize_t count =
          ::send(socket(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count < 0) break;
      bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return bytes;
  }

 private:
  test::Caller end_{net::Descriptor(::socket(AF_INET, SOCK_STREAM, 0))};
  std::string frame_;
};

/// The real proxy, with one filter whose name is "tested".
inline std::unique_ptr<Proxy> start_proxy(const Broker& broker, ProxySettings settings,
                                          const MakeFactory& make) {
  Registry extra;
  extra.add("tested", make);
  ListenerSettings listener{.name = "front", .listen = {"127.0.0.1", 0}, .node_ids = {1}};
  listener.cluster.connection.bootstrap = {broker.address()};
  listener.filters = {{.type = "tested", .name = "tested"}};
  settings.listeners = {listener};
  return must(Proxy::start(std::move(settings), extra));
}

class Transport : public testing::Test {
 protected:
  void start_with(const MakeFactory& make) {
    proxy = start_proxy(broker, settings, make);
    port = proxy->addresses().at(0).port;
  }

  void start(const auto& create) {
    start_with([create](const FactorySetup&) { return factory_of(create); });
  }

  Log log;
  Broker broker;
  ProxySettings settings{.threads = 1};
  std::unique_ptr<Proxy> proxy;
  std::uint16_t port = 0;
};

}  // namespace sluice::proxy::rig
