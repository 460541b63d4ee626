#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "formats/serde/serde.h"

namespace sluice::serde {

/// A format whose values all have one size. Fewer bytes give no text, and more give a note. The
/// proxy masks a value as all zero bytes, which have to be valid.
class FixedSizeSerde : public Serde {
 public:
  [[nodiscard]] std::string_view name() const final { return name_; }
  [[nodiscard]] std::optional<Bytes> blank() const final { return zeros_; }

  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override {
    const std::size_t found = input.bytes.size();
    scratch.note.clear();
    if (found < size_) {
      add_note(scratch.note, {name_, " needs ", std::to_string(size_), " bytes and found ",
                              std::to_string(found)});
      return Decoded{.note = scratch.note};
    }
    note_unread(scratch.note, name_, found - size_, found);
    scratch.json.truncate();
    return Decoded{.text = show(&input.bytes.front(), scratch.json), .note = scratch.note};
  }

 protected:
  FixedSizeSerde(std::string name, std::size_t size)
      : name_(std::move(name)), size_(size), zeros_(size, '\0') {}

 private:
  /// The text of the value that starts at `at`, written to `out`, which is empty.
  virtual std::string_view show(const char* at, schema::Writer& out) const = 0;

  std::string name_;
  std::size_t size_;
  std::string zeros_;
};

}  // namespace sluice::serde
