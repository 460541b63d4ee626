#pragma once

#include <cstdint>
#include <string_view>

#include "sluice/result.h"

namespace sluice::wire {

/// Kafka's error codes. A broker may also send a code that is newer than this list.
enum class ErrorCode : std::int16_t {
#define SLUICE_ERROR(code, name, retriable, wording) name = (code),
#include "sluice/wire/error_codes.inc"
#undef SLUICE_ERROR
};

struct ErrorInfo {
  std::string_view name;
  bool retriable = false;
  std::string_view wording;
};

/// An unknown code has an empty name and is not retriable.
ErrorInfo describe(ErrorCode code);

inline bool is_retriable(ErrorCode code) { return describe(code).retriable; }

/// The code's wording and number, under the fitting fault.
Error to_error(ErrorCode code);

}  // namespace sluice::wire
