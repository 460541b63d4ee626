#pragma once

#include <vector>

#include "codec/shape.h"
#include "proto/plan.h"

namespace sluice::proto {

codec::Shape shape_of(const std::vector<const Message*>& roots);

}  // namespace sluice::proto
