#pragma once

#include <deque>

#include "avro/schema.h"

namespace sluice::avro {

/// Sets the `weight` and `depth` of all of a schema's types, in linear time.
void measure(std::deque<Type>& types);

}  // namespace sluice::avro
