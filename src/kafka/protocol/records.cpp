#include "kafka/protocol/records.h"

namespace sluice::wire::detail {

Error corrupt_records(std::int64_t base_offset, const char* cause) {
  return fail(Fault::Corrupt, "the batch at offset {} is corrupt: {}", base_offset, cause).error();
}

Error corrupt_headers() { return {Fault::Corrupt, "the record's headers are corrupt"}; }

}  // namespace sluice::wire::detail
