#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "sluice/proxy/factory.h"

namespace sluice::proxy {

enum class Direction { Request, Response };

/// What became of the messages that the filters of one `ConfiguredFilter` were handed. Any thread
/// may count.
struct FilterCounts {
  static constexpr std::size_t actions = static_cast<std::size_t>(Action::Close) + 1;

  /// By `Direction`, then by `Action`.
  std::array<std::array<Counter, actions>, 2> verdicts{};
  Counter deferred = 0;
  Counter failed = 0;
  Counter timed_out = 0;
};

/// One entry of a listener's `filters`: its name, its counters, and the factory that makes a filter
/// for each connection. All connections' threads share it. Destroying it closes its factory.
class ConfiguredFilter {
 public:
  /// The parts of a `FactorySetup` that are the same for all of a listener's entries.
  struct Place {
    std::string listener;
    std::string cluster;
    std::string directory;
  };

  /// Gets the factory from `make`. An exception from that becomes an error.
  static Result<std::unique_ptr<ConfiguredFilter>> make(std::string name, const MakeFactory& make,
                                                        const Setting& settings,
                                                        const Place& place);

  ConfiguredFilter(std::string name, std::unique_ptr<FilterFactory> factory)
      : name_(std::move(name)), factory_(std::move(factory)) {}
  ~ConfiguredFilter();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] FilterFactory& factory() const { return *factory_; }
  [[nodiscard]] FilterCounts& tally() { return counts_; }

  /// The factory's own counters, as they are now. Any thread may ask.
  [[nodiscard]] std::map<std::string, std::uint64_t> events() const;

 private:
  std::string name_;
  FilterCounts counts_;
  mutable std::mutex mutex_;
  std::map<std::string, Counter> events_;
  std::unique_ptr<FilterFactory> factory_;
};

/// A listener's filters, in order from the client's end to the broker's.
using ConfiguredFilters = std::vector<std::unique_ptr<ConfiguredFilter>>;

/// The text of the exception that is being handled.
std::string describe_current_exception();

}  // namespace sluice::proxy
