#pragma once

#include <memory>

#include "avro/schema.h"
#include "codec/codec.h"

namespace sluice::avro {

/// `projection` need not outlive the call.
std::unique_ptr<codec::Decoder> make_decoder(SchemaPtr schema, codec::Style style,
                                             const json::Projection& projection);

}  // namespace sluice::avro
