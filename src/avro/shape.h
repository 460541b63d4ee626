#pragma once

#include "avro/schema.h"
#include "codec/shape.h"

namespace sluice::avro {

codec::Shape shape_of(const Type& root);

}  // namespace sluice::avro
