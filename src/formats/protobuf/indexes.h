#pragma once

#include <string>

#include "base/core/bytes.h"
#include "formats/protobuf/plan.h"

namespace sluice::protobuf {

/// The type that Confluent's message indexes, at the start of some data, lead to.
struct Reached {
  /// Why the data cannot be read: there is no `type`, or there is a `rival`.
  [[nodiscard]] std::string flaw() const;

  const ProtoMessage* type = nullptr;
  /// Another type that the indexes can mean, when the message does not tell which was written.
  const ProtoMessage* rival = nullptr;
  /// What follows the indexes.
  Bytes message;
};

/// Reads the message indexes at the start of `data`. Of several types that they can mean, it takes
/// the only one that the message fits with no unknown field.
Reached follow_indexes(const ProtoPlan& plan, Bytes data);

}  // namespace sluice::protobuf
