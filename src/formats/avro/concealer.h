#pragma once

#include <memory>

#include "formats/avro/schema.h"
#include "formats/schema/concealer.h"

namespace sluice::avro {

/// Hides fields in Avro data. A hidden field that can hold a plain string takes the guide's string,
/// whichever branch of a union it had. A value that is no record, array or map has no fields to
/// hide, and is `Unfit`.
std::unique_ptr<schema::Concealer> make_concealer(const SchemaPtr& schema);

}  // namespace sluice::avro
