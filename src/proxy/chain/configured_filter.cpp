#include "proxy/chain/configured_filter.h"

#include <stdexcept>

#include "base/core/exhaustion.h"

namespace sluice::proxy {

void Registry::add(const std::string& type, MakeFactory make) {
  if (!makers_.emplace(type, std::move(make)).second) {
    throw std::invalid_argument(formatted("there is already a filter type {}", type));
  }
}

Result<std::unique_ptr<ConfiguredFilter>> ConfiguredFilter::make(std::string name,
                                                                 const MakeFactory& make,
                                                                 const Setting& settings,
                                                                 const Place& place) {
  auto made = std::make_unique<ConfiguredFilter>(std::move(name), nullptr);
  const auto counter = [self = made.get()](const std::string& event) -> Counter& {
    const std::scoped_lock lock(self->mutex_);
    return self->events_[event];
  };
  try {
    made->factory_ =
        SLUICE_TRY(make({settings, place.listener, place.cluster, place.directory, counter}));
  } catch (...) {
    return fail(Fault::Invalid, "the filter {} could not start: {}", made->name_,
                describe_current_exception());
  }
  if (!made->factory_) return fail(Fault::Invalid, "the filter {} gave no factory", made->name_);
  return made;
}

ConfiguredFilter::~ConfiguredFilter() {
  try {
    if (factory_) factory_->close();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the other factories still have to be closed.
  }
}

std::map<std::string, std::uint64_t> ConfiguredFilter::events() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::uint64_t> counts;
  for (const auto& [event, count] : events_) counts[event] = count;
  return counts;
}

std::string describe_current_exception() {
  if (auto exhaustion = current_exhaustion()) return std::move(exhaustion->message);
  try {
    throw;
  } catch (const std::exception& failure) {
    return failure.what();
  } catch (...) {
    return "it threw something that is no exception";
  }
}

}  // namespace sluice::proxy
