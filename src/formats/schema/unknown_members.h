#pragma once

#include <string>
#include <vector>

#include "base/json/node.h"

namespace sluice::schema {

/// A member of a document that its schema has no field for.
struct UnknownMember {
  json::Node value;
  /// A JSONPath, as `DocumentPath::spelled` gives it.
  std::string path;
};

/// Lists unknown members, for a codec that refuses them. See `Codec::as_closed`.
class ClosedCodec {
 public:
  virtual ~ClosedCodec() = default;

  /// The unknown members that `Codec::encode` would meet in `value` before any other fault.
  [[nodiscard]] virtual std::vector<UnknownMember> unknown_members(json::Node value) const = 0;
};

}  // namespace sluice::schema
