#pragma once

#include <memory>

#include "base/json/projection.h"
#include "formats/protobuf/plan.h"
#include "formats/schema/codec.h"

namespace sluice::protobuf {

/// Reads bare messages of `type`. Without one, message indexes come first and choose it.
std::unique_ptr<schema::Decoder> make_decoder(std::shared_ptr<const ProtoPlan> plan,
                                              const ProtoMessage* type,
                                              const json::Projection& projection);

}  // namespace sluice::protobuf
