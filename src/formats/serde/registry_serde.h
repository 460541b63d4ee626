#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/schema/codec.h"
#include "formats/serde/serde.h"

namespace sluice::serde {

class RegistrySchemas;

inline constexpr std::string_view registry_name = "registry";

/// The header in which a record may name the schema of one of its sides.
constexpr std::string_view marker_header_name(Side side) {
  return side == Side::Key ? "__key_schema_id" : "__value_schema_id";
}

/// The value of the record's last `marker_header_name` header. Empty unless it is well-formed.
Bytes marker_header(const DecodeInput& input);

/// The parts of what `marker_header` gives.
struct MarkerHeader {
  /// The schema id or GUID, with the byte that says which.
  Bytes marker;
  /// Protobuf's message indexes, which prefixed data has after its schema id.
  Bytes indexes;
};
MarkerHeader split_marker_header(Bytes header);

/// Whether the registry's serde reads `input` by a prefix, and not by a header or not at all.
Result<bool> goes_by_prefix(const std::shared_ptr<RegistrySchemas>& schemas,
                            const std::string& subject, const DecodeInput& input, Scratch& scratch);

/// What happens when a schema cannot be fetched: the read fails, or the record gives no text.
enum class Outage { Fails, Passes };

/// Reads the Schema Registry's wire format, each record by the schema that it names. `subject` is
/// as in `RegistrySchemas::find`. For writing, see `RegistrySchemas::writer`.
SerdePtr registry_serde(std::shared_ptr<RegistrySchemas> schemas, schema::Style style = {},
                        Outage outage = Outage::Fails, std::string subject = {});

}  // namespace sluice::serde
