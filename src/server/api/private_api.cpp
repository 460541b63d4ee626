#include "server/api/private_api.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace sluice::server {
namespace {

/// An exchange with no connection, which keeps the answer.
class HeldExchange final : public http::Exchange {
 public:
  HeldExchange(const http::HttpServerRequest& request, Bytes body, const http::GiveUp& left)
      : request_(request), body_(body), left_(left) {}

  [[nodiscard]] const http::HttpServerRequest& request() const override { return request_; }
  [[nodiscard]] Bytes body() const override { return body_; }
  Result<Bytes> receive(const http::GiveUp& /*give_up*/) override {
    return std::exchange(body_, {});
  }
  void respond(http::HttpServerResponse whole) override {
    response_ = std::move(whole);
    finish();
  }
  void begin(int status, http::Pairs headers) override { response_ = {status, std::move(headers)}; }
  Result<> send(Bytes bytes, const http::GiveUp& /*give_up*/) override {
    response_.body += bytes;
    return {};
  }
  void finish() override { finished_ = true; }
  [[nodiscard]] bool client_left() const override { return left_(); }

  Result<http::HttpServerResponse> take_answer() {
    if (!finished_) return fail(Fault::Unavailable, "the answer was cut");
    return std::move(response_);
  }

 private:
  const http::HttpServerRequest& request_;
  Bytes body_;
  const http::GiveUp& left_;
  http::HttpServerResponse response_;
  bool finished_ = false;
};

Result<std::filesystem::path> make_private_folder() {
  std::error_code problem;
  std::string path = std::filesystem::temp_directory_path(problem) / "sluice-XXXXXX";
  if (!problem && ::mkdtemp(path.data()) != nullptr) return path;
  if (!problem) problem.assign(errno, std::generic_category());
  return fail(Fault::Io, "cannot make a temporary folder: {}; set TMPDIR", problem.message());
}

}  // namespace

Result<std::unique_ptr<PrivateApi>> PrivateApi::open(ClusterSettings cluster) {
  std::filesystem::path folder = SLUICE_TRY(make_private_folder());
  std::unique_ptr<PrivateApi> api(new PrivateApi(std::move(folder)));
  ServerSettings settings;
  settings.clusters.push_back(std::move(cluster));
  const SetupPtr setup = SLUICE_TRY(Setup::make(std::move(settings)));
  ServerState& state = api->state_;
  state.setup = setup;
  state.store = SLUICE_TRY(store::Store::open(api->folder_));
  state.authenticator = SLUICE_TRY(Authenticator::open(*state.store, *setup, /*loopback=*/true));
  api->dispatcher_.emplace(state);
  return api;
}

PrivateApi::~PrivateApi() {
  dispatcher_.reset();
  state_.authenticator.reset();
  state_.store.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Result<http::HttpServerResponse> PrivateApi::ask(http::HttpServerRequest request, Bytes body,
                                                 const http::GiveUp& left) {
  request.headers.emplace_back("host", "localhost");
  request.peer = "127.0.0.1";
  auto admitted = dispatcher_->admit(request);
  if (auto* const answer = std::get_if<http::HttpServerResponse>(&admitted))
    return std::move(*answer);
  HeldExchange exchange(request, body, left);
  dispatcher_->handle(exchange);
  return exchange.take_answer();
}

}  // namespace sluice::server
