#pragma once

#include <memory>

namespace sluice {

template <auto Free>
struct FreeWith {
  void operator()(auto* object) const { Free(object); }
};

/// An object of a C library, with the function that frees it.
template <typename T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

}  // namespace sluice
