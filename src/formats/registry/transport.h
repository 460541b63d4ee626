#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/core/timestamp.h"
#include "net/core/http.h"
#include "net/core/registry_settings.h"
#include "sluice/result.h"

namespace sluice::registry {

/// What one of the registry's servers said: 200, or a refusal that asking again would not change.
struct Reply {
  /// The server's URL, which lives as long as the transport.
  std::string_view server;
  long status = 0;
  std::string body;

  /// `cause`, with the server named.
  [[nodiscard]] std::unexpected<Error> failure(Fault fault, std::string cause) const;
};

/// Logs in, and asks one server after another until one answers. That one is asked first from then
/// on. Any number of threads may use it.
class Transport {
 public:
  /// `settings` has at least one URL.
  explicit Transport(net::RegistrySettings settings);

  /// `path` starts with a slash. A refused login is an error. When no server answers and one asks
  /// for a wait, it waits and asks again.
  [[nodiscard]] Result<Reply> get(std::string_view path) const;

 private:
  /// Raises `wait` to what a busy server asks for.
  [[nodiscard]] Result<Reply> ask(const std::string& server, std::string_view path,
                                  Clock::time_point deadline, std::chrono::seconds& wait) const;
  [[nodiscard]] Result<net::HttpResponse> send(std::string url, const std::string& token,
                                               Clock::time_point deadline) const;

  net::RegistrySettings settings_;
  net::HttpClient http_;
  net::CancelSignal never_;
  mutable std::atomic<std::size_t> preferred_ = 0;
};

}  // namespace sluice::registry
