#pragma once

#include <optional>
#include <string>

#include "net/core/http_stream.h"
#include "sluice/result.h"

namespace sluice::cli {

/// What all requests to the Sluice server at `url` share: the API's root, the trusted certificates,
/// the timeout and the header with $SLUICE_TOKEN. It fails if the token would travel unencrypted.
/// No error repeats the URL, which may hold a password.
Result<net::StreamRequest> address_server(const std::string& url,
                                          const std::optional<std::string>& authority_file);

}  // namespace sluice::cli
