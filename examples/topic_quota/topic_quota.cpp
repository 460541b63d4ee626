// A filter that refuses to create more than `limit` topics whose names start with `prefix`.

#include <sluice/proxy/apis/create_topics.h>
#include <sluice/proxy/plugin.h>
#include <sluice/wire/messages/metadata.h>

#include <charconv>
#include <set>

namespace {

using namespace sluice;
using namespace sluice::proxy;

struct Quota {
  std::string prefix;
  std::size_t limit = 0;
  Counter* refused = nullptr;
};

class TopicQuota final : public CreateTopicsRequestFilter {
 public:
  explicit TopicQuota(Quota quota) : quota_(std::move(quota)) {}

  Later<RequestResult> on_create_topics_request(Request<wire::CreateTopicsRequest> request,
                                                Context& context) override {
    std::set<std::string> names;
    for (const auto& topic : request.body().topics) {
      if (topic.name.starts_with(quota_.prefix)) names.insert(topic.name);
    }
    if (names.empty()) return context.forward_request();
    return judge(std::move(names), context);
  }

 private:
  Later<RequestResult> judge(std::set<std::string> names, Context& context) const {
    const wire::MetadataRequest all_topics{.topics = std::nullopt};
    const auto metadata = co_await context.send(all_topics);
    for (const auto& topic : metadata->topics) {
      if (topic.name && topic.name->starts_with(quota_.prefix)) names.insert(*topic.name);
    }
    if (names.size() <= quota_.limit) co_return context.forward_request();

    ++*quota_.refused;
    co_return context.request_result().error(
        wire::ErrorCode::PolicyViolation,
        formatted("at most {} topics may start with {}", quota_.limit, quota_.prefix));
  }

  Quota quota_;
};

Result<std::size_t> read_count(const Setting& setting) {
  std::size_t count = 0;
  const char* end = setting.scalar.data() + setting.scalar.size();
  const auto [rest, error] = std::from_chars(setting.scalar.data(), end, count);
  if (error != std::errc() || rest != end) return setting.refuse("must be a whole number");
  return count;
}

Result<std::unique_ptr<FilterFactory>> make_topic_quota(const FactorySetup& setup) {
  SLUICE_TRY(setup.settings.expect_keys({"prefix", "limit"}));
  const Setting* prefix = SLUICE_TRY(setup.settings.need("prefix"));
  if (prefix->kind != Setting::Kind::Scalar) return prefix->refuse("must be text");
  const Setting* limit = SLUICE_TRY(setup.settings.need("limit"));
  const std::size_t count = SLUICE_TRY(read_count(*limit));

  const Quota quota{prefix->scalar, count, &setup.counter("refused")};
  return factory_of([quota] { return std::make_unique<TopicQuota>(quota); });
}

}  // namespace

SLUICE_PLUGIN(registry) { registry.add("topic_quota", make_topic_quota); }
