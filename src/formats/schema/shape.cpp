#include "formats/schema/shape.h"

namespace sluice::schema {

Shape shape_of(const Codec& codec) {
  const auto* const shaped = dynamic_cast<const ShapedCodec*>(&codec);
  return shaped != nullptr ? shaped->shape() : Shape{.nodes = {Shape::any()}, .roots = {0}};
}

}  // namespace sluice::schema
