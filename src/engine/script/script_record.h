#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "engine/record/record.h"
#include "engine/script/reads.h"
#include "sluice/result.h"

namespace sluice::script {

/// What a script is told of one record, as it crosses to a worker. Both ends are the same program,
/// so numbers travel as they lie in memory. Its views point into the batch.
struct ScriptRecord {
  struct Field {
    /// Valid UTF-8. Absent for a null, and when the script cannot read it.
    std::optional<std::string_view> text;
    /// The text is JSON even if it is no object or array.
    bool is_document = false;
    std::int32_t size = -1;
  };

  std::int64_t offset = 0;
  std::int64_t timestamp = 0;
  std::int32_t partition = 0;
  Field key;
  Field value;
  /// For `take_text`: each header's name, then its value.
  Bytes headers;
};

/// Appends what `reads` can observe of `record`, decoding no more. After a failure `batch` is as
/// it was.
Result<> append_record(std::string& batch, record::RecordView& record, const RecordReads& reads);

/// Takes the next record off the front of a batch that is not empty.
ScriptRecord take_record(Bytes& batch);

/// Takes a text, or a null, off the front of `ScriptRecord::headers`.
std::optional<std::string_view> take_text(Bytes& from);

}  // namespace sluice::script
