#pragma once

#include "formats/avro/schema.h"
#include "formats/schema/shape.h"

namespace sluice::avro {

schema::Shape shape_of(const AvroType& root);

}  // namespace sluice::avro
