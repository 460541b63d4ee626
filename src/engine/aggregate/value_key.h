#pragma once

#include <string>

#include "base/core/bytes.h"
#include "engine/aggregate/exact_number.h"
#include "engine/filter/target.h"

// A value as part of a key. Equal values give equal bytes, which mark their own end and never start
// with a zero. They sort as null, booleans, numbers by value, strings, and then containers.

namespace sluice::aggregate {

void pack_value(std::string& out, filter::TargetValue value);
void pack_value(std::string& out, const ExactNumber& number);

/// Removes one value from the front of `key`, and gives it as JSON.
std::string unpack_value(Bytes& key);

/// Removes one value from the front of `key`, and gives its bytes.
Bytes take_value(Bytes& key);

}  // namespace sluice::aggregate
