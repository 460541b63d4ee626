#include "proxy/runtime/status.h"

#include "net/http/server.h"

namespace sluice::proxy {
namespace {

http::HttpServerResponse plain(int status, std::string_view line) {
  return {.status = status,
          .headers = {{"Content-Type", "text/plain; charset=utf-8"},
                      {"X-Content-Type-Options", "nosniff"}},
          .body = formatted("{}\n", line)};
}

class RunningStatus final : public StatusServer, private http::Service {
 public:
  explicit RunningStatus(StatusSources sources) : sources_(std::move(sources)) {}

  Result<> listen(const net::Address& address) {
    // Only scrapers and probes come here, and the descriptors are needed for Kafka's clients.
    const http::Options options{.listen = address, .max_handlers = 8, .max_connections = 64};
    server_ = SLUICE_TRY(http::HttpServer::start(options, *this));
    return {};
  }

  [[nodiscard]] net::Address address() const override { return server_->address(); }

 private:
  std::variant<http::BodyIntake, http::HttpServerResponse> admit(
      const http::HttpServerRequest& request) override {
    if (request.method != "GET" && request.method != "HEAD") {
      http::HttpServerResponse response = plain(405, "only GET and HEAD are served");
      response.headers.emplace_back("Allow", "GET, HEAD");
      return response;
    }
    const std::string page = request.path.size() == 1 ? request.path.front() : "";
    if (page == "metrics") return http::BodyIntake{};
    if (page == "healthz") return plain(200, "ok");
    if (page != "readyz") return plain(404, "the pages here are /metrics, /healthz and /readyz");
    const auto reason = sources_.unready();
    return reason ? plain(503, *reason) : plain(200, "ready");
  }

  void handle(http::Exchange& exchange) override {
    exchange.respond({.headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
                      .body = metrics_text(sources_)});
  }

  http::HttpServerResponse refuse(const http::HttpServerRequest& /*request*/, int status,
                                  std::string_view reason) override {
    return plain(status, reason);
  }

  StatusSources sources_;
  /// Last, so that it stops before the rest goes.
  std::unique_ptr<http::HttpServer> server_;
};

}  // namespace

Result<std::unique_ptr<StatusServer>> StatusServer::start(const net::Address& listen,
                                                          StatusSources sources) {
  auto status = std::make_unique<RunningStatus>(std::move(sources));
  SLUICE_TRY(status->listen(listen));
  return status;
}

}  // namespace sluice::proxy
