#include "proxy/chain/served.h"
#include "proxy/runtime/routing.h"
#include "sluice/wire/messages/metadata.h"

namespace sluice::proxy {
namespace {

class Pathfinder final : public RequestFilter {
 public:
  explicit Pathfinder(bool lost) : lost_(lost) {}

  [[nodiscard]] bool wants_request(wire::ApiKey key, wire::Version /*version*/) const override {
    return lost_ && key != wire::ApiKey::ApiVersions && !is_sasl(key);
  }

  Later<RequestResult> on_request(AnyRequest /*request*/, Context& context) override {
    // The answer passes the filter that learns addresses.
    co_await context.send(wire::MetadataRequest{});
    co_return context.request_result().close(
        formatted("broker {} was not known when the client came, so it has to connect again",
                  *context.connection().node_id));
  }

 private:
  bool lost_;
};

}  // namespace

std::unique_ptr<FilterFactory> make_pathfinder(const Brokers& brokers) {
  return factory_of([&brokers](const FactoryContext& context) {
    const auto node = context.connection.node_id;
    return std::make_unique<Pathfinder>(node && !brokers.find(*node));
  });
}

}  // namespace sluice::proxy
