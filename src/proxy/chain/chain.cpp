#include "proxy/chain/chain.h"

#include <atomic>
#include <list>

#include "proxy/chain/broker_end.h"
#include "proxy/chain/client_end.h"
#include "proxy/chain/pipeline.h"
#include "proxy/chain/served.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/metadata.h"
#include "sluice/wire/messages/produce.h"

namespace sluice::proxy {
namespace {

using wire::ApiKey;
using Answer = Later<std::shared_ptr<const void>>;

/// The first version of Metadata that looks topics up by id.
constexpr wire::Version metadata_by_id = 12;
/// Beyond this many unanswered requests, the client is not read until some are answered.
constexpr std::size_t max_unanswered = 256;
/// Beyond this many bytes of responses that wait for earlier ones, the client is not read.
constexpr std::size_t max_early_bytes = mib;

class FilterChain final : public Chain,
                          public std::enable_shared_from_this<FilterChain>,
                          FilterPipeline::Ends {
 public:
  FilterChain(std::shared_ptr<const ChainSetup> setup, Connection connection,
              std::optional<Principal> certified, std::shared_ptr<Executor> executor,
              ChainHost& host)
      : setup_(std::move(setup)),
        connection_(std::move(connection)),
        certified_(std::move(certified)),
        executor_(std::move(executor)),
        host_(&host),
        pipeline_(*this, executor_, setup_->time_limit) {}

  /// The state that filters have carried is destroyed before the filters, which it may refer to.
  ~FilterChain() override { broker_.forget_requests(); }

  void create_filters();

  void from_client(std::string frame) override {
    if (closed_) return;
    if (held_.empty() && admitting(frame)) {
      admit(std::move(frame));
    } else {
      held_.push_back(std::move(frame));
    }
    settle();
  }

  void from_broker(std::string frame) override {
    if (closed_) return;
    auto response = broker_.receive(std::move(frame));
    if (!response)
      return close(LogLevel::Warning, "the broker's answer is wrong: " + response.error().message);
    pipeline_.advance(*std::move(response), pipeline_.size());
    settle();
  }

  void run(Executor::Task& task) override {
    if (closed_) return;
    try {
      task();
    } catch (...) {
      close(LogLevel::Error, "a filter's task failed: " + describe_current_exception());
    }
    entering(nullptr);
    settle();
  }

  void detach() override {
    entering(nullptr);
    closed_ = true;
    pipeline_.stop();
    host_ = nullptr;
  }

  [[nodiscard]] Load load() const override {
    Load load = pipeline_.load();
    load.requests_inside += (pipeline_.closing() ? 0 : held_.size()) + parked_.size();
    load.reply_bytes = client_.reply_bytes();
    load.unanswered = client_.unanswered();
    load.full = load.deferring || load.reply_bytes >= max_early_bytes || !held_.empty() ||
                load.unanswered >= max_unanswered || pipeline_.closing();
    return load;
  }

 private:
  friend class StageContext;

  [[nodiscard]] bool admitting(Bytes frame) const {
    return !closed_ && !client_.has_to_wait(frame) && !pipeline_.closing() &&
           client_.unanswered() < max_unanswered;
  }

  void admit(std::string frame) {
    auto request = client_.admit(std::move(frame));
    if (!request) return close(LogLevel::Warning, request.error().message);
    if (*request) host_->admitted((*request)->key());
    pipeline_.advance(*std::move(request), 0);
    reply();
  }

  /// Does what the last event has made possible. No filter's code is on the stack here.
  void settle() {
    pipeline_.resume();
    while (!closed_ && !parked_.empty() && !broker_.in_login()) {
      host_->to_broker(std::move(parked_.front()));
      parked_.pop_front();
    }
    while (!held_.empty() && admitting(held_.front())) {
      std::string frame = std::move(held_.front());
      held_.pop_front();
      admit(std::move(frame));
    }
  }

  void reply() {
    while (!closed_) {
      auto next = client_.next_reply();
      if (!next) return;
      if (!next->bytes.empty()) host_->to_client(std::move(next->bytes));
      if (next->close_reason) close(LogLevel::Warning, *next->close_reason);
    }
  }

  void reached_broker(FramePtr request) override {
    const bool waits = request->exchange.is_own() && broker_.in_login();
    auto bytes = broker_.send(std::move(request));
    if (!bytes) return close(LogLevel::Warning, bytes.error().message);
    if (waits) return parked_.push_back(*std::move(bytes));
    host_->to_broker(*std::move(bytes));
  }

  void reached_client(FramePtr response) override {
    if (const auto taken = client_.answer(std::move(response)); !taken) {
      return close(LogLevel::Warning, taken.error().message);
    }
    reply();
  }

  void close(LogLevel level, const std::string& reason) override {
    if (closed_) return;
    ChainHost* const host = host_;
    detach();
    host->close(level, reason);
  }

  void entering(const ConfiguredFilter* filter) override {
    if (host_ != nullptr) host_->entering(filter);
  }

  [[nodiscard]] const std::optional<Principal>& principal() const {
    return broker_.login().decided() ? broker_.login().principal() : certified_;
  }

  void log(LogLevel level, std::string_view text) {
    if (host_ != nullptr) host_->log(level, text);
  }

  void offload(Executor::Task work) {
    if (closed_) return;
    // The members of a closure end in no fixed order, and the work may refer to the chain.
    struct Job {
      void operator()() {
        if (!chain->closed_) work();
      }

      std::shared_ptr<FilterChain> chain;
      Executor::Task work;
    };
    host_->offload(Job{shared_from_this(), std::move(work)});
  }

  const std::shared_ptr<const ChainSetup> setup_;
  const Connection connection_;
  const std::optional<Principal> certified_;
  const std::shared_ptr<Executor> executor_;
  ChainHost* host_;
  std::atomic<bool> closed_ = false;
  BrokerEnd broker_{*setup_};
  ClientEnd client_{broker_.login()};
  /// Frames from the client that have not been admitted yet.
  std::list<std::string> held_;
  /// Filters' own requests, which wait for a login to end.
  std::list<std::string> parked_;
  FilterPipeline pipeline_;
};

/// The `Context` of the filter at one stage of a chain.
class StageContext final : public Context {
 public:
  StageContext(FilterChain& chain, std::size_t stage) : chain_(chain), stage_(stage) {}

  [[nodiscard]] const Connection& connection() const override { return chain_.connection_; }
  [[nodiscard]] const std::optional<Principal>& principal() const override {
    return chain_.principal();
  }
  [[nodiscard]] const std::shared_ptr<Executor>& executor() const override {
    return chain_.executor_;
  }

  void log(LogLevel level, std::string_view text) override {
    chain_.log(level, formatted("{}: {}", chain_.setup_->definitions[stage_]->name(), text));
  }

  Later<std::optional<wire::Versions>> versions(ApiKey key) override {
    if (chain_.broker_.knows_versions()) return chain_.broker_.versions(key);
    return ask_broker(ApiKey::ApiVersions, std::make_shared<wire::ApiVersionsRequest>(), 0)
        .then([this, key](const auto& /*answer*/) { return chain_.broker_.versions(key); });
  }

  Later<TopicNames> topic_names(std::vector<wire::Uuid> ids) override {
    TopicNames names;
    wire::MetadataRequest missing{.allow_auto_topic_creation = false};
    for (const wire::Uuid& id : ids) {
      const auto [entry, fresh] = names.try_emplace(id);
      if (!fresh) continue;
      if (auto name = chain_.setup_->topics.find(id)) {
        entry->second.name = *std::move(name);
        continue;
      }
      entry->second.error = wire::ErrorCode::UnknownTopicId;
      if (!id.is_zero()) missing.topics->push_back({id, std::nullopt});
    }
    if (missing.topics->empty()) return names;
    return look_up(std::move(names), std::make_shared<wire::MetadataRequest>(std::move(missing)));
  }

 private:
  Answer send_any(ApiKey key, std::shared_ptr<void> request,
                  std::optional<wire::Version> version) override {
    if (!version) return send_newest(key, std::move(request));
    return ask(stage_ + 1, key, std::move(request), *version);
  }

  void run_on_worker(Executor::Task work) override { chain_.offload(std::move(work)); }

  Answer send_newest(ApiKey key, std::shared_ptr<void> request) {
    const auto shared = co_await versions(key);
    if (!shared) {
      throw std::runtime_error(
          formatted("the broker and the proxy share no version of {}", wire::name_of(key)));
    }
    co_return co_await ask(stage_ + 1, key, std::move(request), shared->last);
  }

  Later<TopicNames> look_up(TopicNames names, std::shared_ptr<wire::MetadataRequest> request) {
    const auto shared = co_await versions(ApiKey::Metadata);
    if (!shared || shared->last < metadata_by_id) co_return std::move(names);
    const auto answer = co_await ask_broker(ApiKey::Metadata, std::move(request), shared->last);
    for (const auto& topic : static_cast<const wire::MetadataResponse*>(answer.get())->topics) {
      const auto entry = names.find(topic.topic_id);
      if (entry == names.end()) continue;
      if (topic.name && !topic.name->empty()) {
        entry->second = {*topic.name};
      } else if (topic.error_code != wire::ErrorCode::None) {
        entry->second.error = topic.error_code;
      }
    }
    co_return std::move(names);
  }

  /// Sends a request straight to the broker, for facts that no filter should change.
  Answer ask_broker(ApiKey key, std::shared_ptr<void> request, wire::Version version) {
    return ask(chain_.pipeline_.size(), key, std::move(request), version);
  }

  Answer ask(std::size_t place, ApiKey key, std::shared_ptr<void> request, wire::Version version) {
    const wire::Api* const api = find_served(key);
    if (api == nullptr || is_sasl(key) || !api->request->versions.contains(version)) {
      throw std::invalid_argument(
          formatted("a filter cannot send version {} of {}", version, wire::name_of(key)));
    }
    const bool silent = key == ApiKey::Produce &&
                        static_cast<const wire::ProduceRequest*>(request.get())->acks == 0;
    FramePtr frame = Frame::made(Direction::Request,
                                 {.api = api, .version = version, .expects_response = !silent},
                                 std::move(request));
    frame->request_header.client_id = "sluice-proxy";
    return chain_.pipeline_.ask(stage_, place, std::move(frame));
  }

  FilterChain& chain_;
  std::size_t stage_;
};

void FilterChain::create_filters() {
  for (const auto& configured : setup_->definitions) {
    pipeline_.add(*configured, std::make_unique<StageContext>(*this, pipeline_.size()));
  }
}

}  // namespace

std::shared_ptr<Chain> Chain::start(std::shared_ptr<const ChainSetup> setup, Connection connection,
                                    std::optional<Principal> certified,
                                    std::shared_ptr<Executor> executor, ChainHost& host) {
  auto chain = std::make_shared<FilterChain>(std::move(setup), std::move(connection),
                                             std::move(certified), std::move(executor), host);
  chain->create_filters();
  return chain;
}

}  // namespace sluice::proxy
