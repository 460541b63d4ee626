#pragma once

#include <memory>

#include "formats/protobuf/plan.h"
#include "formats/schema/concealer.h"

namespace sluice::protobuf {

/// Hides fields in Protobuf data. It writes only what `make_decoder` would show, each field once
/// and in the order of their numbers, so a value that a later one displaces never gets through.
/// Only a message with unknown fields, where nothing can be hidden, keeps its stored bytes. With a
/// null `type`, the data starts with the message indexes of its type.
std::unique_ptr<schema::Concealer> make_concealer(std::shared_ptr<const ProtoPlan> plan,
                                                  const ProtoMessage* type);

}  // namespace sluice::protobuf
