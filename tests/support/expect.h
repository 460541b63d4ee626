#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "sluice/result.h"

namespace sluice::test {

/// The value of a result that the test needs to have succeeded.
template <typename T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error("unexpected failure: " + result.error().message);
  return *std::move(result);
}

/// The message of a result that the test needs to have failed.
template <typename T>
std::string refusal(const Result<T>& result) {
  if (result) throw std::runtime_error("unexpected success");
  return result.error().message;
}

}  // namespace sluice::test
