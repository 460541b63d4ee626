#pragma once

#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice::client::rdkafka {

/// The `ErrorField::Code` of a response that passed `receive.message.max.bytes`.
inline constexpr std::string_view response_too_large = "response-too-large";

/// Why a connection failed. librdkafka only retries, and tells the cause in prose.
struct Diagnosis {
  enum class Kind {
    Unreachable,  ///< Trying again may work.
    Mismatch,     ///< Looks like the wrong protocol, as a broker that is stopping also can.
    Refused,      ///< A login or a certificate. Trying again is useless.
  };

  Kind kind;
  Error error;
  /// Words of librdkafka's or the broker's that complete the message. They may hold a secret.
  std::string detail;
};

/// Reads one of librdkafka's reports about a broker. `certificate_error` is OpenSSL's last verdict
/// on a broker's certificate, or zero. `answered` says that some broker has answered this client.
Diagnosis diagnose(std::string_view report, int certificate_error, bool answered);

}  // namespace sluice::client::rdkafka
