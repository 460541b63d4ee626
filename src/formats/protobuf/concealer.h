#pragma once

#include <memory>

#include "formats/protobuf/plan.h"
#include "formats/schema/concealer.h"

namespace sluice::protobuf {

/// Rewrites what `make_decoder` reads. It writes only what that shows, each field once and in the
/// order of their numbers, so nothing that a later part of a message displaces gets through. Only
/// a message with unknown fields, where nothing in it can be hidden, keeps its stored bytes.
std::unique_ptr<schema::Concealer> make_concealer(std::shared_ptr<const ProtoPlan> plan,
                                                  const ProtoMessage* type);

}  // namespace sluice::protobuf
