#include "base/core/exhaustion.h"

#include <new>
#include <system_error>
#include <typeinfo>

namespace sluice {

std::optional<Error> current_exhaustion() try {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return Error{Fault::Unavailable, "Sluice ran out of memory"};
  } catch (const std::system_error& failure) {
    if (failure.code() != std::errc::resource_unavailable_try_again) return std::nullopt;
    return Error{Fault::Unavailable,
                 "Sluice cannot start a thread: it is out of memory or threads"};
  } catch (...) {
    return std::nullopt;
  }
} catch (const std::bad_alloc&) {
  // This is short enough to need no allocation.
  return Error{Fault::Unavailable, "out of memory"};
}

Error current_failure() {
  if (auto exhaustion = current_exhaustion()) return *std::move(exhaustion);
  try {
    throw;
  } catch (const std::exception& thrown) {
    return {Fault::Unavailable, formatted("Sluice failed with {}", typeid(thrown).name())};
  } catch (...) {
    return {Fault::Unavailable, "Sluice failed with an unknown exception"};
  }
}

}  // namespace sluice
