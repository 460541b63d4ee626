#include "sluice/proxy/test_kit.h"

#include <deque>
#include <stdexcept>
#include <thread>

#include "kafka/protocol/frame.h"
#include "kafka/protocol/layout.h"
#include "proxy/chain/chain.h"
#include "proxy/chain/frame.h"
#include "proxy/chain/test_kit_executor.h"
#include "sluice/wire/messages/api_versions.h"

namespace sluice::proxy::kit {
namespace {

const ConfiguredFilter::Place place{.listener = "test", .cluster = "main", .directory = "."};

template <typename T>
T checked(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

std::string with_size(std::string frame) {
  store_big_endian(frame.data(), static_cast<std::int32_t>(frame.size() - size_prefix));
  return frame;
}

void expect_api(wire::ApiKey found, wire::ApiKey wanted) {
  if (found == wanted) return;
  throw std::runtime_error(
      formatted("expected {}, but {} came", wire::name_of(wanted), wire::name_of(found)));
}

/// A broker refuses an ApiVersions request that is too new for it in version 0.
bool is_refusal(wire::ApiKey key, Bytes body) {
  return key == wire::ApiKey::ApiVersions && body.size() >= 2 &&
         wire::ErrorCode{load_big_endian<std::int16_t>(std::to_address(body.begin()))} ==
             wire::ErrorCode::UnsupportedVersion;
}

Setting blank(Setting::Kind kind) { return {.kind = kind, .key = "filters", .origin = "the test"}; }

void put_under(const std::string& key, Setting& setting) {
  setting.key = key;
  if (setting.kind != Setting::Kind::List) return;
  for (Setting& item : setting.children) put_under(key, item);
}

}  // namespace

struct Listener::Shared {
  void add(std::unique_ptr<ConfiguredFilter> configured) {
    if (connections > 0) throw std::logic_error("a filter was added after the first connection");
    setup.definitions.push_back(std::move(configured));
  }

  ChainSetup setup;
  std::uint64_t connections = 0;
};

class Session::Ends final : public ChainHost {
 public:
  Ends(std::shared_ptr<Listener::Shared> listener, Connection connection,
       std::optional<Principal> principal)
      : listener_(std::move(listener)) {
    chain = Chain::start({listener_, &listener_->setup}, std::move(connection),
                         std::move(principal), executor_, *this);
    advance({});
  }

  ~Ends() override {
    if (chain) chain->detach();
    executor_->end();
    while (!workers_.empty()) finish_oldest_work();
    chain.reset();
  }

  void to_broker(std::string frame) override { requests.push_back(std::move(frame)); }
  void to_client(std::string frame) override { responses.push_back(std::move(frame)); }
  void close(LogLevel /*level*/, std::string_view reason) override { closed = reason; }
  void log(LogLevel level, std::string_view text) override {
    lines.emplace_back(level, std::string(text));
  }

  void offload(Executor::Task work) override {
    Worker& worker = workers_.emplace_back(std::move(work));
    worker.thread = std::thread(std::ref(worker.work));
  }

  void advance(Clock::duration time) {
    const Clock::time_point limit = executor_->now() + time;
    while (Executor::Task task = executor_->next(limit)) {
      if (!closed) chain->run(task);
    }
  }

  void settle() {
    for (advance({}); !workers_.empty(); advance({})) finish_oldest_work();
  }

  std::string take(std::deque<std::string>& frames, std::string_view end) const {
    if (frames.empty()) {
      throw std::runtime_error(formatted("nothing has reached the {}{}", end,
                                         closed ? "; the connection closed: " + *closed : ""));
    }
    std::string frame = std::move(frames.front());
    frames.pop_front();
    return frame;
  }

  std::shared_ptr<Chain> chain;
  std::deque<std::string> requests;
  std::deque<std::string> responses;
  std::optional<std::string> closed;
  std::vector<LogLine> lines;
  std::int32_t last_correlation_id = 0;
  /// By correlation id. A response names neither its API nor its version.
  std::map<std::int32_t, wire::RequestHeader> sent;

 private:
  struct Worker {
    Executor::Task work;
    std::thread thread;
  };

  void finish_oldest_work() {
    workers_.front().thread.join();
    workers_.pop_front();
  }

  std::shared_ptr<Listener::Shared> listener_;
  std::shared_ptr<ManualExecutor> executor_ = std::make_shared<ManualExecutor>();
  std::deque<Worker> workers_;
};

Session::Session(std::unique_ptr<Ends> ends) : ends_(std::move(ends)) {}
Session::Session(Session&& other) noexcept = default;
Session::~Session() = default;

void Session::send_frame(std::string frame) {
  if (frame.size() < size_prefix) throw std::logic_error("a frame has to start with its size");
  wire::RequestHeader header;
  if (wire::decode_header(Bytes(frame).substr(size_prefix), header)) {
    ends_->sent[header.correlation_id] = header;
  }
  if (!ends_->closed) ends_->chain->from_client(std::move(frame));
  advance({});
}

void Session::answer_frame(std::string frame) {
  if (frame.size() < size_prefix) throw std::logic_error("a frame has to start with its size");
  if (!ends_->closed) ends_->chain->from_broker(std::move(frame));
  advance({});
}

void Session::negotiate() {
  wire::ApiVersionsResponse everything;
  for (const wire::Api& api : wire::apis()) {
    auto& entry = everything.api_keys.emplace_back();
    entry.api_key = std::to_underlying(api.key);
    entry.min_version = api.request->versions.first;
    entry.max_version = api.request->versions.last;
  }
  send(wire::ApiVersionsRequest{});
  answer(take_request<wire::ApiVersionsRequest>(), everything);
  take_response<wire::ApiVersionsResponse>();
}

std::string Session::take_request_frame() { return ends_->take(ends_->requests, "broker"); }
std::string Session::take_response_frame() { return ends_->take(ends_->responses, "client"); }
std::size_t Session::at_broker() const { return ends_->requests.size(); }
std::size_t Session::at_client() const { return ends_->responses.size(); }
void Session::advance(Clock::duration time) { ends_->advance(time); }
void Session::settle() { ends_->settle(); }
const std::optional<std::string>& Session::closed() const { return ends_->closed; }
const std::vector<LogLine>& Session::log() const { return ends_->lines; }
std::int32_t Session::next_correlation_id() { return ++ends_->last_correlation_id; }

bool Session::paused() const {
  if (ends_->closed) return false;
  const Chain::Load load = ends_->chain->load();
  return load.deferring || load.full;
}

std::string Session::encode(const wire::RequestHeader& header, const void* request) {
  std::string frame(size_prefix, '\0');
  checked(wire::encode_header(header, frame));
  checked(wire::encode_message(*wire::find_api(header.api_key)->request, request,
                               header.api_version, frame));
  return with_size(std::move(frame));
}

std::string Session::encode_answer(const wire::RequestHeader& header, const void* response) {
  const wire::MessageLayout& layout = *wire::find_api(header.api_key)->response;
  std::string body;
  checked(wire::encode_message(layout, response, header.api_version, body));
  if (is_refusal(header.api_key, body)) {
    body.clear();
    checked(wire::encode_message(layout, response, 0, body));
  }
  std::string frame(size_prefix, '\0');
  checked(wire::encode_header({header.correlation_id}, header.api_key, header.api_version, frame));
  return with_size(frame + body);
}

void Session::decode(Bytes frame, wire::ApiKey key, wire::RequestHeader& header, void* request) {
  const Bytes body = checked(wire::decode_header(frame.substr(size_prefix), header));
  expect_api(header.api_key, key);
  checked(wire::decode_message(*wire::find_api(key)->request, body, header.api_version, request));
}

void Session::decode(Bytes frame, wire::ApiKey key, wire::ResponseHeader& header,
                     void* response) const {
  frame.remove_prefix(size_prefix);
  // Every header starts as the oldest does.
  checked(wire::decode_header(frame, wire::ApiKey::ApiVersions, 0, header));
  const auto request = ends_->sent.find(header.correlation_id);
  if (request == ends_->sent.end()) {
    throw std::runtime_error(formatted("no request had correlation id {}", header.correlation_id));
  }
  expect_api(request->second.api_key, key);
  const wire::Version version = request->second.api_version;
  const Bytes body = checked(wire::decode_header(frame, key, version, header));
  checked(wire::decode_message(*wire::find_api(key)->response, body,
                               is_refusal(key, body) ? wire::Version{0} : version, response));
}

Listener::Listener(std::chrono::milliseconds filter_timeout) : shared_(std::make_shared<Shared>()) {
  shared_->setup.time_limit = filter_timeout;
}

Result<> Listener::add(const Registry& registry, const std::string& type, const Setting& settings) {
  const auto found = registry.all().find(type);
  if (found == registry.all().end())
    return fail(Fault::NotFound, "no filter has the type {}", type);
  return add(type, found->second, settings);
}

Result<> Listener::add(const std::string& name, const MakeFactory& make, const Setting& settings) {
  shared_->add(SLUICE_TRY(ConfiguredFilter::make(name, make, settings, place)));
  return {};
}

void Listener::add(const std::string& name, std::unique_ptr<FilterFactory> factory) {
  shared_->add(std::make_unique<ConfiguredFilter>(name, std::move(factory)));
}

Session Listener::connect(Connection connection, std::optional<Principal> principal) {
  ++shared_->connections;
  if (connection.id == 0) connection.id = shared_->connections;
  if (connection.listener.empty()) connection.listener = place.listener;
  if (connection.cluster.empty()) connection.cluster = place.cluster;
  if (connection.peer.empty()) connection.peer = "127.0.0.1:50000";
  if (connection.advertised_host.empty()) connection.advertised_host = "localhost";
  return Session(
      std::make_unique<Session::Ends>(shared_, std::move(connection), std::move(principal)));
}

std::uint64_t Listener::counter(const std::string& name, const std::string& event) const {
  for (const auto& configured : shared_->setup.definitions) {
    const auto events = configured->events();
    if (configured->name() == name && events.contains(event)) return events.at(event);
  }
  throw std::runtime_error(formatted("no filter called {} counts {}", name, event));
}

Value::Value(std::string text) : setting(blank(Setting::Kind::Scalar)) {
  setting.scalar = std::move(text);
}

Setting map(std::initializer_list<std::pair<std::string, Value>> values) {
  Setting made = blank(Setting::Kind::Map);
  for (const auto& [key, value] : values) put_under(key, made.children.emplace_back(value.setting));
  return made;
}

Setting list(std::initializer_list<Value> items) {
  Setting made = blank(Setting::Kind::List);
  for (const Value& item : items) made.children.push_back(item.setting);
  return made;
}

}  // namespace sluice::proxy::kit
