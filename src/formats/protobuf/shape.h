#pragma once

#include <vector>

#include "formats/schema/shape.h"
#include "formats/protobuf/plan.h"

namespace sluice::protobuf {

schema::Shape shape_of(const std::vector<const ProtoMessage*>& roots);

}  // namespace sluice::protobuf
