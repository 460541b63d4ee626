#pragma once

#include <string>
#include <vector>

#include "base/json/node.h"

namespace sluice::schema {

/// A member of a document that its schema has no field for.
struct UnknownMember {
  json::Node value;
  /// As `Place::spelled` gives it.
  std::string path;
};

/// A codec that refuses such members, and can list them all.
class ClosedCodec {
 public:
  virtual ~ClosedCodec() = default;

  /// Those that `encode` would meet in `value` before any other fault.
  [[nodiscard]] virtual std::vector<UnknownMember> strangers(json::Node value) const = 0;
};

}  // namespace sluice::schema
