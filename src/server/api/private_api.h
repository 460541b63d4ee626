#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "net/http/exchange.h"
#include "server/api/dispatcher.h"
#include "server/api/settings.h"
#include "server/api/state.h"
#include "sluice/result.h"

namespace sluice::server {

/// The API of one cluster for this process alone. It listens on no port, and has no users and no
/// masks. Its store is in a temporary folder, which ends with it. Any thread may call it.
class PrivateApi {
 public:
  static Result<std::unique_ptr<PrivateApi>> open(ClusterSettings cluster);
  PrivateApi(const PrivateApi&) = delete;
  PrivateApi& operator=(const PrivateApi&) = delete;
  ~PrivateApi();

  /// Handles a request as the anonymous user, and gives the whole answer. `left` says whether the
  /// caller has given up. The request needs no `host` or `peer`.
  Result<http::HttpServerResponse> ask(http::HttpServerRequest request, Bytes body,
                                       const http::GiveUp& left);

 private:
  explicit PrivateApi(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path folder_;
  ServerState state_;
  std::optional<Dispatcher> dispatcher_;
};

}  // namespace sluice::server
