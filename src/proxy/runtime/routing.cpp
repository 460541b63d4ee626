#include "proxy/runtime/routing.h"

#include "proxy/chain/served.h"
#include "sluice/proxy/apis/describe_cluster.h"
#include "sluice/proxy/apis/describe_quorum.h"
#include "sluice/proxy/apis/fetch.h"
#include "sluice/proxy/apis/find_coordinator.h"
#include "sluice/proxy/apis/metadata.h"
#include "sluice/proxy/apis/produce.h"
#include "sluice/proxy/apis/share_acknowledge.h"
#include "sluice/proxy/apis/share_fetch.h"
#include "sluice/wire/messages/metadata.h"

namespace sluice::proxy {
namespace {

/// The first versions with `node_endpoints`.
constexpr wire::Version produce_with_endpoints = 10;
constexpr wire::Version fetch_with_endpoints = 16;
/// DescribeCluster's `endpoint_type` for brokers. The other lists controllers.
constexpr std::int8_t broker_endpoints = 1;

class Addresses final : public MetadataResponseFilter,
                        public FindCoordinatorResponseFilter,
                        public DescribeClusterResponseFilter,
                        public DescribeQuorumResponseFilter,
                        public ProduceResponseFilter,
                        public FetchResponseFilter,
                        public ShareFetchResponseFilter,
                        public ShareAcknowledgeResponseFilter {
 public:
  Addresses(Brokers& brokers, const Routes& routes, const std::string& host)
      : brokers_(brokers), routes_(routes), host_(host) {}

  Later<ResponseResult> on_metadata_response(Response<wire::MetadataResponse> response,
                                             Context& context) override {
    rewrite_all(response.edit().brokers);
    return context.forward_response();
  }

  Later<ResponseResult> on_find_coordinator_response(
      Response<wire::FindCoordinatorResponse> response, Context& context) override {
    wire::FindCoordinatorResponse& body = response.edit();
    rewrite_coordinator(body);
    for (auto& coordinator : body.coordinators) rewrite_coordinator(coordinator);
    return context.forward_response();
  }

  Later<ResponseResult> on_describe_cluster_response(
      Response<wire::DescribeClusterResponse> response, Context& context) override {
    wire::DescribeClusterResponse& body = response.edit();
    if (body.endpoint_type != broker_endpoints) body.brokers.clear();
    rewrite_all(body.brokers);
    return context.forward_response();
  }

  /// No port leads to a controller.
  Later<ResponseResult> on_describe_quorum_response(Response<wire::DescribeQuorumResponse> response,
                                                    Context& context) override {
    for (auto& node : response.edit().nodes) node.listeners.clear();
    return context.forward_response();
  }

  [[nodiscard]] bool wants_produce_response(wire::Version version) const override {
    return version >= produce_with_endpoints;
  }
  Later<ResponseResult> on_produce_response(Response<wire::ProduceResponse> response,
                                            Context& context) override {
    return rewrite_endpoints(response, context);
  }

  [[nodiscard]] bool wants_fetch_response(wire::Version version) const override {
    return version >= fetch_with_endpoints;
  }
  Later<ResponseResult> on_fetch_response(Response<wire::FetchResponse> response,
                                          Context& context) override {
    return rewrite_endpoints(response, context);
  }

  Later<ResponseResult> on_share_fetch_response(Response<wire::ShareFetchResponse> response,
                                                Context& context) override {
    return rewrite_endpoints(response, context);
  }

  Later<ResponseResult> on_share_acknowledge_response(
      Response<wire::ShareAcknowledgeResponse> response, Context& context) override {
    return rewrite_endpoints(response, context);
  }

 private:
  /// False if the broker has no address here.
  bool rewrite(std::int32_t node, auto& endpoint) {
    // An error leaves no address, and no node.
    if (node < 0 || endpoint.host.empty()) {
      endpoint.host.clear();
      return true;
    }
    brokers_.learn(node, {endpoint.host, static_cast<std::uint16_t>(endpoint.port)});
    auto ours = routes_.address_of(node, host_);
    if (!ours) return false;
    endpoint.host = std::move(ours->host);
    endpoint.port = ours->port;
    return true;
  }

  void rewrite_all(auto& endpoints) {
    for (auto& endpoint : std::exchange(endpoints, {})) {
      std::int32_t node = 0;
      if constexpr (requires { endpoint.broker_id; }) {
        node = endpoint.broker_id;
      } else {
        node = endpoint.node_id;
      }
      if (rewrite(node, endpoint)) endpoints.push_back(std::move(endpoint));
    }
  }

  void rewrite_coordinator(auto& found) {
    if (rewrite(found.node_id, found)) return;
    found.error_code = wire::ErrorCode::CoordinatorNotAvailable;
    found.error_message = "the proxy has no port for the coordinator";
    found.node_id = found.port = -1;
    found.host.clear();
  }

  /// `node_endpoints` is nearly always empty, and the response then goes on as it came.
  ResponseResult rewrite_endpoints(const auto& response, const Context& context) {
    if (!response.body().node_endpoints.empty()) rewrite_all(response.edit().node_endpoints);
    return context.forward_response();
  }

  Brokers& brokers_;
  const Routes& routes_;
  const std::string& host_;
};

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

std::unique_ptr<FilterFactory> make_addresses(Brokers& brokers, const Routes& routes) {
  return factory_of([&brokers, &routes](const FactoryContext& context) {
    return std::make_unique<Addresses>(brokers, routes, context.connection.advertised_host);
  });
}

std::unique_ptr<FilterFactory> make_pathfinder(const Brokers& brokers) {
  return factory_of([&brokers](const FactoryContext& context) {
    const auto node = context.connection.node_id;
    return std::make_unique<Pathfinder>(node && !brokers.find(*node));
  });
}

}  // namespace sluice::proxy
