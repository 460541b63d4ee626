#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "formats/avro/schema.h"

namespace sluice::avro {

/// Writes the blank value of a type, which a mask puts in place of a hidden one: null where it may
/// be, and else zero, empty, the first symbol, the nil UUID, or a record of those. A union without
/// a null takes its first branch that is no record, or else the record that nests least.
class Blanks {
 public:
  /// `schema` has to outlive this object.
  explicit Blanks(const AvroSchema& schema);

  /// `type` must be one that has values. Each value and each byte of a fixed takes one from
  /// `budget`. False when that runs out, or the value nests more than `levels` deep.
  bool append(const AvroType& type, std::size_t levels, std::uint64_t& budget,
              std::string& out) const;

 private:
  /// The branch that each union's blank takes.
  std::map<const AvroType*, std::size_t> branches_;
};

}  // namespace sluice::avro
