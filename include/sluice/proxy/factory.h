#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "sluice/proxy/connection.h"
#include "sluice/proxy/executor.h"
#include "sluice/proxy/filter.h"
#include "sluice/result.h"
#include "sluice/setting.h"

namespace sluice::proxy {

/// What a factory is told of a new connection. The references last as long as the filter.
struct FactoryContext {
  const Connection& connection;
  const std::shared_ptr<Executor>& executor;
};

/// Makes the filters of one entry of a listener's `filters`. It holds what that entry's filters
/// share, which every connection's thread may use at once.
class FilterFactory {
 public:
  virtual ~FilterFactory() = default;

  /// Called for each connection, on its thread. If it throws, that connection is closed.
  [[nodiscard]] virtual std::unique_ptr<Filter> create(const FactoryContext& context) = 0;

  /// Called once, after the last of its filters is gone. It may block.
  virtual void close() {}
};

/// A number that shows in the metrics. Any thread may add to it.
using Counter = std::atomic<std::uint64_t>;

/// What a factory is made from. It lasts only for the call.
struct FactorySetup {
  /// The entry, without `type` and `name`. Environment variables have been put in.
  const Setting& settings;
  const std::string& listener;
  const std::string& cluster;
  /// What relative paths in `settings` start from.
  const std::string& directory;
  /// The counter for an event, which outlives the factory.
  std::function<Counter&(const std::string& event)> counter;
};

/// Checks an entry's settings, and makes its factory. It runs once for each entry, before any
/// connection, and may block. An error keeps the proxy from starting.
using MakeFactory =
    std::function<Result<std::unique_ptr<FilterFactory>>(const FactorySetup& setup)>;

/// The kinds of filter, by the name that `type` gives.
class Registry {
 public:
  /// Throws if `type` is already taken.
  void add(const std::string& type, MakeFactory make);

  [[nodiscard]] const std::map<std::string, MakeFactory>& all() const { return makers_; }

 private:
  std::map<std::string, MakeFactory> makers_;
};

/// A factory that only calls `create`, with or without the `FactoryContext`.
template <typename Create>
std::unique_ptr<FilterFactory> factory_of(Create create) {
  class Factory final : public FilterFactory {
   public:
    explicit Factory(Create given) : create_(std::move(given)) {}

    std::unique_ptr<Filter> create([[maybe_unused]] const FactoryContext& context) override {
      if constexpr (std::is_invocable_v<const Create&>) {
        return create_();
      } else {
        return create_(context);
      }
    }

   private:
    const Create create_;
  };
  return std::make_unique<Factory>(std::move(create));
}

}  // namespace sluice::proxy
