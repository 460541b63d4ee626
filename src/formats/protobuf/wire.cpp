#include "formats/protobuf/wire.h"

namespace sluice::protobuf {

std::string_view describe(Flaw flaw) {
  static_assert(max_nesting == 100);
  switch (flaw) {
    case Flaw::Cut:
      return "a field is cut short or malformed";
    case Flaw::Tag:
      return "a field's tag is not valid";
    case Flaw::Deep:
      return "messages are nested more than 100 deep";
    case Flaw::Large:
      return "the text would be too large for so few bytes";
    case Flaw::None:
      break;
  }
  return {};
}

GroupExtent measure_group(std::uint32_t number, const char* at, const char* end, int depth) {
  if (depth >= max_nesting) return {.flaw = Flaw::Deep};
  while (true) {
    const char* const start = at;
    Item item;
    const Flaw flaw = read_item(at, end, item, depth + 1);
    if (item.tag == make_tag(number, Wire::GroupEnd)) return {.content_end = start, .end = at};
    if (flaw != Flaw::None) return {.flaw = flaw};
  }
}

}  // namespace sluice::protobuf
