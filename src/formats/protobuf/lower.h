#pragma once

#include <memory>
#include <span>

#include "formats/protobuf/plan.h"

namespace google::protobuf {
class FileDescriptor;
}

namespace sluice::protobuf {

/// Whether the entry types of maps take up message indexes. Confluent's Java library counts the
/// types that a schema spells out, which `map<K, V>` does not. The other libraries always count
/// them.
enum class Entries { Counted, Implied };

/// Turns libprotobuf's descriptors into a plan of `root` and the other types in `files`, which
/// include it and all its imports. The plan does not refer to the descriptors.
std::shared_ptr<const ProtoPlan> lower(
    const google::protobuf::FileDescriptor& root,
    std::span<const google::protobuf::FileDescriptor* const> files, Entries entries);

}  // namespace sluice::protobuf
