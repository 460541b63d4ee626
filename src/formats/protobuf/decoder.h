#pragma once

#include <memory>

#include "base/json/projection.h"
#include "formats/protobuf/plan.h"
#include "formats/schema/codec.h"

namespace sluice::protobuf {

/// A decoder of bare messages of `type` into JSON. With a null `type`, the data starts with
/// Confluent's message indexes, which choose the type.
std::unique_ptr<schema::Decoder> make_decoder(std::shared_ptr<const ProtoPlan> plan,
                                              const ProtoMessage* type,
                                              const json::Projection& projection);

}  // namespace sluice::protobuf
