#include "proxy/chain/stage_context.h"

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

class StageContext final : public Context {
 public:
  StageContext(ChainServices& chain, std::size_t stage) : chain_(chain), stage_(stage) {}

  [[nodiscard]] const Connection& connection() const override { return chain_.connection(); }
  [[nodiscard]] const std::optional<Principal>& principal() const override {
    return chain_.principal();
  }
  [[nodiscard]] const std::shared_ptr<Executor>& executor() const override {
    return chain_.executor();
  }

  void log(LogLevel level, std::string_view text) override {
    chain_.log(level, formatted("{}: {}", chain_.setup().definitions[stage_]->name(), text));
  }

  Later<std::optional<wire::Versions>> versions(ApiKey key) override {
    if (chain_.broker().knows_versions()) return chain_.broker().versions(key);
    return ask_broker(ApiKey::ApiVersions, std::make_shared<wire::ApiVersionsRequest>(), 0)
        .then([this, key](const auto& /*answer*/) { return chain_.broker().versions(key); });
  }

  Later<TopicNames> topic_names(std::vector<wire::Uuid> ids) override {
    TopicNames names;
    wire::MetadataRequest missing{.allow_auto_topic_creation = false};
    for (const wire::Uuid& id : ids) {
      const auto [entry, fresh] = names.try_emplace(id);
      if (!fresh) continue;
      if (auto name = chain_.setup().topics.find(id)) {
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

  /// Past every filter, for facts that none of them should bend.
  Answer ask_broker(ApiKey key, std::shared_ptr<void> request, wire::Version version) {
    return ask(chain_.pipeline().size(), key, std::move(request), version);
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
    return chain_.pipeline().ask(stage_, place, std::move(frame));
  }

  ChainServices& chain_;
  std::size_t stage_;
};

}  // namespace

std::unique_ptr<Context> make_context(ChainServices& chain, std::size_t stage) {
  return std::make_unique<StageContext>(chain, stage);
}

}  // namespace sluice::proxy
