#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <utility>

#include "sluice/format.h"

namespace sluice {

/// What kind of thing went wrong, for callers that act on it.
enum class Fault {
  Invalid,      ///< The user's input or configuration is wrong.
  NotFound,     ///< A topic, group or file does not exist.
  Denied,       ///< A login, a certificate or a permission was refused.
  Unavailable,  ///< A peer is out of reach or busy. Trying again may work.
  Corrupt,      ///< Received or stored bytes break their format.
  Limit,        ///< A stated limit or budget was passed.
  Unsupported,  ///< Well-formed, but beyond this component.
  Cancelled,    ///< The caller asked to stop.
  Io,           ///< A local read or write failed.
};

/// A failure that input can cause. `message` is for people: a lower-case phrase with no full stop
/// that names the cause. It never holds a filter's text, record content or a secret.
struct Error {
  Fault fault;
  std::string message;

  /// The same failure as "`where`: message".
  [[nodiscard]] Error within(std::string_view where) const;
};

template <typename T = void>
using Result = std::expected<T, Error>;

/// The non-template half of `fail`, which keeps formatting code out of its callers.
[[gnu::cold]] Error make_error(Fault fault, std::string_view format, std::format_args args);

/// `return fail(Fault::Invalid, "line {} is empty", line);`
template <typename... Args>
[[nodiscard]] std::unexpected<Error> fail(Fault fault, std::format_string<Args...> format,
                                          Args&&... args) {
  return std::unexpected(make_error(fault, format.get(), std::make_format_args(args...)));
}

[[nodiscard]] inline std::unexpected<Error> fail(Error error) {
  return std::unexpected(std::move(error));
}

}  // namespace sluice

/// The value of a `Result` expression. On a failure, returns that from the enclosing function.
#define SLUICE_TRY(...)                                        \
  __extension__({                                              \
    _Pragma("GCC diagnostic push");                            \
    _Pragma("GCC diagnostic ignored \"-Wshadow\"");            \
    auto sluice_tried = (__VA_ARGS__);                         \
    _Pragma("GCC diagnostic pop");                             \
    if (!sluice_tried) [[unlikely]]                            \
      return std::unexpected(std::move(sluice_tried).error()); \
    *std::move(sluice_tried);                                  \
  })
