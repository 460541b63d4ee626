#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "formats/protobuf/plan.h"
#include "formats/protobuf/wire.h"

// The pieces of a stored message. Each is appended to `out`.

namespace sluice::protobuf {

inline void append_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

inline void append_tag(std::string& out, std::uint32_t number, WireType wire) {
  append_varint(out, make_tag(number, wire));
}

/// A varint or a fixed-width number, without a tag.
void append_bits(std::string& out, WireType wire, std::uint64_t bits);

/// One value of a field that is no message, with its tag.
void append_scalar(std::string& out, const ProtoField& field, const Item& item);
void append_text(std::string& out, const ProtoField& field, Bytes text);

/// A group or a sized field whose content is being appended.
class Enclosure {
 public:
  Enclosure(std::string& out, const ProtoField& field);

  void close();
  /// Leaves out the field if it has no content.
  void close_unless_empty();

 private:
  std::string& out_;
  const ProtoField& field_;
  std::size_t start_;
  std::size_t content_ = 0;
};

/// The bits of zero, or of an enum's first symbol.
std::uint64_t zero_bits(const ProtoField& field);

/// Appends the least content that makes a valid message of `type` at `depth`. False when there is
/// none within `max_nesting`, or `out` has grown past `limit`.
bool append_least(std::string& out, const ProtoMessage& type, int depth, std::size_t limit);

/// Appends the zero value of `field` with its tag, which for a message is `append_least`'s content
/// and can fail as that does. `depth` is that of the message that has the field.
bool append_zero(std::string& out, const ProtoField& field, int depth, std::size_t limit);

}  // namespace sluice::protobuf
