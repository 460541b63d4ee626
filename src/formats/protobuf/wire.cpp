#include "formats/protobuf/wire.h"

namespace sluice::protobuf {

std::string_view describe(WireFlaw flaw) {
  static_assert(max_nesting == 100);
  // In the order of `WireFlaw`.
  static constexpr std::string_view phrases[] = {
      "", "a field is cut short or malformed", "a field's tag is not valid",
      "messages are nested more than 100 deep", "the text would be too large for so few bytes"};
  return phrases[static_cast<std::size_t>(flaw)];
}

GroupExtent measure_group(std::uint32_t number, const char* at, const char* end, int depth) {
  if (depth >= max_nesting) return {.flaw = WireFlaw::Deep};
  while (true) {
    const char* const start = at;
    Item item;
    const WireFlaw flaw = read_item(at, end, item, depth + 1);
    if (item.tag == make_tag(number, WireType::GroupEnd)) return {.content_end = start, .end = at};
    if (flaw != WireFlaw::None) return {.flaw = flaw};
  }
}

}  // namespace sluice::protobuf
