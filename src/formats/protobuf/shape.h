#pragma once

#include <vector>

#include "formats/protobuf/plan.h"
#include "formats/schema/shape.h"

namespace sluice::protobuf {

schema::Shape shape_of(const std::vector<const ProtoMessage*>& roots);

}  // namespace sluice::protobuf
