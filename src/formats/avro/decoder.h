#pragma once

#include <memory>

#include "formats/avro/schema.h"
#include "formats/schema/codec.h"

namespace sluice::avro {

/// A decoder of `schema`'s binary data into JSON, for one thread. `projection` need not outlive the
/// call.
std::unique_ptr<schema::Decoder> make_decoder(SchemaPtr schema, schema::Style style,
                                              const json::Projection& projection);

struct Routine;

/// A decoder that shows nothing, and so only finds where values end. It keeps its schema alive, and
/// is for one thread.
class Skipper {
 public:
  virtual ~Skipper() = default;

  /// The end of the value that `bytes` start with, or null when a decoder would refuse them. Even
  /// empty `bytes` must point somewhere.
  virtual const char* check(Bytes bytes) = 0;

  [[nodiscard]] virtual const Routine& routine_for(const AvroType& type) const = 0;

  /// The end of a value of the routine's type, within the bytes that `check` has just accepted.
  virtual const char* skip(const Routine& routine, const char* at) = 0;
};

std::unique_ptr<Skipper> make_skipper(const SchemaPtr& schema);

}  // namespace sluice::avro
