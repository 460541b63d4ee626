#pragma once

#include <optional>
#include <string>

#include "base/json/node.h"
#include "formats/schema/shape.h"

namespace sluice::config {

/// The member names of one document, and none of its values.
struct DocumentShape {
  /// An array's elements are merged, and JSON in a string takes the string's place.
  schema::Shape shape;
  /// Equal for documents that have the same members in the same order.
  std::string layout;
};

/// Nothing for a scalar, and for a document with thousands of names or levels.
std::optional<DocumentShape> shape_of_document(json::Node root);

}  // namespace sluice::config
