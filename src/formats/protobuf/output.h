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

inline void append_tag(std::string& out, std::uint32_t number, Wire wire) {
  append_varint(out, make_tag(number, wire));
}

/// A varint or a fixed-width number, without a tag.
void append_bits(std::string& out, Wire wire, std::uint64_t bits);

/// One value of a field that is no message, with its tag.
void append_scalar(std::string& out, const Field& field, const Item& item);
void append_text(std::string& out, const Field& field, Bytes text);

/// A group or a sized field whose content is being appended.
class Enclosure {
 public:
  Enclosure(std::string& out, const Field& field);

  void close();
  /// Leaves out the field if it has no content.
  void close_unless_empty();

 private:
  std::string& out_;
  const Field& field_;
  std::size_t start_;
  std::size_t content_ = 0;
};

/// The bits of zero, or of an enum's first symbol.
std::uint64_t zero_bits(const Field& field);

/// The least content that makes a valid message of `type` at `depth`. False when there is none
/// within `max_nesting`, or `out` has grown past `limit`.
bool append_least(std::string& out, const Message& type, int depth, std::size_t limit);

/// Likewise one value of `field`, with its tag. `depth` is that of the message that has the field.
bool append_zero(std::string& out, const Field& field, int depth, std::size_t limit);

}  // namespace sluice::protobuf
