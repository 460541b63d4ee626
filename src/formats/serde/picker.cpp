#include "formats/serde/picker.h"

namespace sluice::serde {

SerdePicker::SerdePicker(const Serdes& serdes) {
  const auto* const key = serdes.key->as_auto();
  const auto* const value = serdes.value->as_auto();
  keys_ = key != nullptr;
  values_ = value != nullptr;
  for (std::size_t index = 0; index < serdes_.size(); ++index) {
    serdes_[index] = serdes;
    if (keys_) serdes_[index].key = index / 2 == 1 ? key->framed() : string_serde();
    if (values_) serdes_[index].value = index % 2 == 1 ? value->framed() : string_serde();
  }
}

}  // namespace sluice::serde
