#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "proxy/chain/broker_end.h"
#include "proxy/chain/pipeline.h"

namespace sluice::proxy {

/// The parts of a chain that its filters reach through their contexts.
class ChainServices {
 public:
  virtual ~ChainServices() = default;

  [[nodiscard]] virtual const ChainSetup& setup() const = 0;
  [[nodiscard]] virtual const Connection& connection() const = 0;
  [[nodiscard]] virtual const std::optional<Principal>& principal() const = 0;
  [[nodiscard]] virtual const std::shared_ptr<Executor>& executor() const = 0;
  [[nodiscard]] virtual const BrokerEnd& broker() const = 0;
  virtual FilterPipeline& pipeline() = 0;
  virtual void log(LogLevel level, std::string_view text) = 0;
  virtual void offload(Executor::Task work) = 0;
};

/// The context of the filter at `stage`.
std::unique_ptr<Context> make_context(ChainServices& chain, std::size_t stage);

}  // namespace sluice::proxy
