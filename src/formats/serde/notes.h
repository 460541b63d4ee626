#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sluice::serde {

/// Adds the sentence that `pieces` make to `note`, after any that it has.
inline void add_note(std::string& note, std::initializer_list<std::string_view> pieces) {
  if (!note.empty()) note += "; ";
  for (const std::string_view piece : pieces) note += piece;
}

/// Says that `serde` did not read the last `left` of `size` bytes, unless there are none.
inline void note_unread(std::string& note, std::string_view serde, std::size_t left,
                        std::size_t size) {
  if (left == 0) return;
  add_note(note,
           {serde, " left ", std::to_string(left), " of ", std::to_string(size), " bytes unread"});
}

inline constexpr std::string_view repaired_note = "bytes that are not UTF-8 are shown as U+FFFD";

}  // namespace sluice::serde
