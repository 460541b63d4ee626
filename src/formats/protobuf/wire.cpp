#include "formats/protobuf/wire.h"

namespace sluice::protobuf {

std::string_view describe(WireFlaw flaw) {
  static_assert(max_nesting == 100);
  switch (flaw) {
    case WireFlaw::Cut:
      return "a field is cut short or malformed";
    case WireFlaw::Tag:
      return "a field's tag is not valid";
    case WireFlaw::Deep:
      return "messages are nested more than 100 deep";
    case WireFlaw::Large:
      return "the text would be too large for so few bytes";
    case WireFlaw::None:
      break;
  }
  return {};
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
