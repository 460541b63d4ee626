#include "formats/serde/picker.h"

namespace sluice::serde {

SerdePicker::SerdePicker(const Serdes& serdes) {
  const auto* const key = dynamic_cast<const AutoSerde*>(serdes.key.get());
  const auto* const value = dynamic_cast<const AutoSerde*>(serdes.value.get());
  keys_ = key != nullptr;
  values_ = value != nullptr;
  for (std::size_t index = 0; index < serdes_.size(); ++index) {
    serdes_[index] = serdes;
    if (keys_) serdes_[index].key = index / 2 == 1 ? key->framed() : string_serde();
    if (values_) serdes_[index].value = index % 2 == 1 ? value->framed() : string_serde();
  }
}

}  // namespace sluice::serde
