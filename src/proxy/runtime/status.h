#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/mask/mask.h"
#include "net/core/address.h"
#include "proxy/chain/configured_filter.h"
#include "proxy/runtime/stats.h"
#include "sluice/result.h"

namespace sluice::proxy {

/// What the status server reports on. All of it outlives the server, and any thread may use it.
struct StatusSources {
  struct Listener {
    std::string name;
    const ListenerStats* stats = nullptr;
    std::function<std::shared_ptr<const ConfiguredFilters>()> filters;
  };

  std::vector<Listener> listeners;
  std::function<std::vector<mask::MaskPtr>()> masks;
  /// Why the proxy should get no new clients, if there is a reason.
  std::function<std::optional<std::string>()> unready;
};

/// The text of `/metrics`. No label holds a mask, a topic or anything that a client sent.
std::string metrics_text(const StatusSources& sources);

/// Serves `/metrics`, `/healthz` and `/readyz` over plain HTTP.
class StatusServer {
 public:
  static Result<std::unique_ptr<StatusServer>> start(const net::Address& listen,
                                                     StatusSources sources);
  virtual ~StatusServer() = default;

  /// Where it listens, with the port that was bound.
  [[nodiscard]] virtual net::Address address() const = 0;
};

}  // namespace sluice::proxy
