#pragma once

#include <expected>
#include <memory>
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

/// A fact about a failure that code may act on.
enum class ErrorField {
  Cause,   ///< The message as it was before `Error::within` added to it, if it has.
  Code,    ///< A finer kind than the `Fault`, such as "masked".
  Member,  ///< The member of a request that is at fault, such as "conditions[1]".
  Group,   ///< The consumer group that the message names.
  Origin,  ///< Where the setting at fault was given, such as "a.yaml, line 3" or "-X".
  Path,    ///< The place in a document that the message names, such as "$.items[0]".
};

/// A failure that input can cause. `message` is for people: a lower-case phrase with no full stop
/// that names the cause. It never holds a filter's text, record content or a secret. Code looks at
/// `fault` and `field`, and never at the message.
struct Error {
  struct Fields;

  Fault fault;
  std::string message;
  std::shared_ptr<const Fields> fields{};

  /// The same failure as "`where`: message".
  [[nodiscard]] Error within(std::string_view where) const;
  /// The same failure with one field set.
  [[nodiscard]] Error with(ErrorField name, std::string_view value) const;
  /// Empty if the field is not set. The view lasts as long as the error.
  [[nodiscard]] std::string_view field(ErrorField name) const;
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
