#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/core/digits.h"
#include "formats/export/envelope.h"
#include "kafka/client/producer.h"
#include "sluice/result.h"

// The export format. Users store these files: docs/export.md describes it, and every later release
// must read it.

namespace sluice::exports {

/// Appends a JSON number, or `null`.
inline void append_number(std::string& out, std::optional<std::int64_t> number) {
  if (number) {
    append_integer(out, *number);
  } else {
    out += "null";
  }
}

/// Appends one line, with its LF. A partition, offset or timestamp that is not known is null.
void append_export(std::string& out, std::string_view topic, std::optional<client::Offset> offset,
                   const client::Outgoing& record);

/// Reads a line that `parser` has opened into a record that has been reset.
Result<> read_export(EnvelopeParser& parser, const Envelope& envelope, InputRecord& record);

}  // namespace sluice::exports
