#pragma once

#include <memory>
#include <string_view>

#include "kafka/protocol/layout.h"

namespace sluice::proxy {

/// The response that a broker gives when all of `request`, a message of `api.request`, fails with
/// `code`: the code at the top, on each thing that the request names, or both. `message` goes
/// wherever there is room for one. The result is a message of `api.response`, and owns its
/// contents.
std::shared_ptr<void> error_response(const wire::Api& api, const void* request,
                                     wire::Version version, wire::ErrorCode code,
                                     std::string_view message);

}  // namespace sluice::proxy
