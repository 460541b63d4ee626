#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/core/base64.h"
#include "sluice/format.h"
#include "sluice/proxy/factory.h"
#include "sluice/wire/messages/fetch.h"
#include "sluice/wire/messages/produce.h"

namespace sluice::proxy {

namespace {

/// Enough for any name that Kafka lets a topic have.
constexpr std::size_t longest_text = 249;
constexpr std::size_t most_topics = 10;

constexpr std::string_view word_characters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// A client's text, percent-encoded, so that no part of it can pass for another field or line. A
/// `*` shows where it was cut.
std::string escaped(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    if (shown.size() >= longest_text) return shown + '*';
    if (word_characters.contains(byte) || std::string_view(".@/:").contains(byte)) {
      shown += byte;
    } else {
      shown += formatted("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return shown;
}

/// The log line's fields for a request's topics. Newer versions have ids in place of names, which
/// are shown in Base64 as Kafka's own tools do.
template <typename Topic>
std::string topic_fields(const std::vector<Topic>& topics, std::string Topic::* name) {
  if (topics.empty()) return "";
  const bool by_id = !topics.front().topic_id.is_zero();
  std::string fields = by_id ? " topic_ids=" : " topics=";
  for (std::size_t i = 0; i < std::min(topics.size(), most_topics); ++i) {
    if (i > 0) fields += ',';
    fields +=
        by_id ? base64_encode(topics[i].topic_id.view(), Base64::Url) : escaped(topics[i].*name);
  }
  if (topics.size() > most_topics) {
    fields += formatted(" more_topics={}", topics.size() - most_topics);
  }
  return fields;
}

/// The `log` filter: a line for each request, with no record content or credentials.
class Log final : public RequestFilter {
 public:
  Later<RequestResult> on_request(AnyRequest request, Context& context) override {
    const wire::RequestHeader& header = request.header();
    std::string line =
        formatted("api={} version={} correlation_id={} size={}", wire::name_of(request.api_key()),
                  request.version(), header.correlation_id, request.size());
    if (request.is_own()) line += " from=filter";
    if (header.client_id) line += " client_id=" + escaped(*header.client_id);
    if (context.principal()) line += " principal=" + escaped(context.principal()->name);
    if (request.api_key() == wire::ApiKey::Produce) {
      line += topic_fields(request.as<wire::ProduceRequest>().topic_data,
                           &wire::ProduceRequest::TopicProduceData::name);
    } else if (request.api_key() == wire::ApiKey::Fetch) {
      line += topic_fields(request.as<wire::FetchRequest>().topics,
                           &wire::FetchRequest::FetchTopic::topic);
    }
    context.log(LogLevel::Info, line);
    return context.forward_request();
  }
};

}  // namespace

Result<std::unique_ptr<FilterFactory>> make_log(const FactorySetup& setup) {
  SLUICE_TRY(setup.settings.expect_map());
  if (!setup.settings.children.empty()) {
    const Setting& unknown = setup.settings.children.front();
    // A key with no value may be half of a secret, so it is not repeated.
    if (unknown.kind != Setting::Kind::Null) {
      return unknown.refuse("is an unknown key; the log filter takes no settings");
    }
    return fail(Fault::Invalid, "{}: the log filter takes no settings", unknown.origin);
  }
  return factory_of([] { return std::make_unique<Log>(); });
}

}  // namespace sluice::proxy
