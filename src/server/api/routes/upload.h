#pragma once

#include "server/api/call.h"

namespace sluice::server {

/// Sends the records of a file or a stream, and answers with events.
Result<> upload(ApiCall& call);

/// Stops one of the caller's uploads, which then says what it sent.
Result<> cancel_upload(ApiCall& call);

}  // namespace sluice::server
