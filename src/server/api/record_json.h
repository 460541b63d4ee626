#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "engine/record/record.h"
#include "sluice/result.h"

namespace sluice::server {

inline constexpr std::size_t no_preview = std::numeric_limits<std::size_t>::max();

/// Appends the members of the API's `Record`, with no braces. A key, a value or the headers that
/// pass `preview` bytes are cut there, and then listed in `cut`.
Result<> append_record_members(std::string& out, record::RecordView& record, std::size_t preview);

}  // namespace sluice::server
