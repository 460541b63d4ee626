#include "proxy/chain/chain.h"

#include <atomic>
#include <list>

#include "proxy/chain/broker_end.h"
#include "proxy/chain/client_end.h"
#include "proxy/chain/pipeline.h"
#include "proxy/chain/stage_context.h"

namespace sluice::proxy {
namespace {

/// Beyond this many, the client is not read until some are answered.
constexpr std::size_t max_unanswered = 256;
/// The same for responses that wait for earlier ones.
constexpr std::size_t max_early_bytes = mib;

class FilterChain final : public Chain,
                          public std::enable_shared_from_this<FilterChain>,
                          FilterPipeline::Ends,
                          ChainServices {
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

  /// What a filter has carried ends before it does, and its context after.
  ~FilterChain() override { broker_.forget_requests(); }

  void create_filters() {
    for (const auto& definition : setup_->definitions) {
      pipeline_.add(*definition, make_context(*this, pipeline_.size()));
    }
  }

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

  [[nodiscard]] const ChainSetup& setup() const override { return *setup_; }
  [[nodiscard]] const Connection& connection() const override { return connection_; }
  [[nodiscard]] const std::shared_ptr<Executor>& executor() const override { return executor_; }
  [[nodiscard]] const BrokerEnd& broker() const override { return broker_; }
  FilterPipeline& pipeline() override { return pipeline_; }

  [[nodiscard]] const std::optional<Principal>& principal() const override {
    return broker_.login().decided() ? broker_.login().principal() : certified_;
  }

  void log(LogLevel level, std::string_view text) override {
    if (host_ != nullptr) host_->log(level, text);
  }

  void offload(Executor::Task work) override {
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
  /// From the client, and not yet looked at.
  std::list<std::string> held_;
  /// Filters' own requests, which wait for a login to end.
  std::list<std::string> parked_;
  FilterPipeline pipeline_;
};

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
