#pragma once

#include <optional>
#include <string>

#include "base/json/node.h"
#include "formats/avro/schema.h"

namespace sluice::avro {

/// How well a type suits a value that it can take, for choosing a union's branch. Best first.
enum class Match {
  Exact,      ///< Reading shows the same text again.
  Secondary,  ///< Reading shows the same text, but another type is more usual for it.
  Respelled,  ///< Reading shows the same value in another way.
  Rounded,    ///< Reading shows a nearby value.
};

/// Where a value comes from. A default gives a logical type as its base type.
enum class ValueOrigin { Input, Default };

/// Appends `value` as a scalar type, and says how well that suits it. Nothing, with `out` in any
/// state, when the type cannot take it.
std::optional<Match> append_scalar(const AvroType& type, json::Node value, ValueOrigin origin,
                                   std::string& out);

/// The values that `type` takes, in words for a message, such as "a string".
std::string describe(const AvroType& type);

}  // namespace sluice::avro
