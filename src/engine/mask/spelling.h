#pragma once

#include <string>
#include <string_view>

namespace sluice::mask {

/// The form that all spellings of one name share: `card_number`, `cardNumber` and `CARD-NUMBER` all
/// give `cardnumber`. Case, Unicode's equivalent forms, `_`, `-`, `.` and spaces make no
/// difference. It replaces `out`.
void fold_name(std::string_view name, std::string& out);

inline std::string fold_name(std::string_view name) {
  std::string folded;
  fold_name(name, folded);
  return folded;
}

}  // namespace sluice::mask
