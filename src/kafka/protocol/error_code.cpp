#include "sluice/wire/error_code.h"

#include <utility>

namespace sluice::wire {
namespace {

Fault fault_of(ErrorCode code) {
  using enum ErrorCode;
  switch (code) {
    case UnknownTopicOrPartition:
    case UnknownTopicId:
    case GroupIdNotFound:
    case ResourceNotFound:
      return Fault::NotFound;
    case TopicAuthorizationFailed:
    case GroupAuthorizationFailed:
    case ClusterAuthorizationFailed:
    case TransactionalIdAuthorizationFailed:
    case DelegationTokenAuthorizationFailed:
    case SaslAuthenticationFailed:
    case UnsupportedSaslMechanism:
    case IllegalSaslState:
      return Fault::Denied;
    case CorruptMessage:
      return Fault::Corrupt;
    case UnsupportedVersion:
    case UnsupportedCompressionType:
    case UnsupportedForMessageFormat:
      return Fault::Unsupported;
    case UnknownServerError:
    case BrokerNotAvailable:
      return Fault::Unavailable;
    default:
      return is_retriable(code) ? Fault::Unavailable : Fault::Invalid;
  }
}

}  // namespace

ErrorInfo describe(ErrorCode code) {
  switch (code) {
#define SLUICE_ERROR(code, name, retriable, wording) \
  case ErrorCode::name:                              \
    return {#name, retriable, wording};
#include "sluice/wire/error_codes.inc"
#undef SLUICE_ERROR
  }
  return {.wording = "the broker reported an unknown error"};
}

Error to_error(ErrorCode code) {
  return fail(fault_of(code), "{} (Kafka error {})", describe(code).wording,
              std::to_underlying(code))
      .error();
}

}  // namespace sluice::wire
