#include "engine/mask/spelling.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/text/fold.h"

namespace sluice::mask {
namespace {

void fold_ascii(std::string_view name, std::string& out) {
  out.clear();
  for (const char c : name) {
    if (c == '_' || c == '-' || c == '.' || c == ' ') continue;
    out += c >= 'A' && c <= 'Z' ? static_cast<char>(text::fold(c)) : c;
  }
}

}  // namespace

void fold_name(std::string_view name, std::string& out) {
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; }))
    return fold_ascii(name, out);
  // Decomposed, so that a name which starts with an ASCII letter still does.
  constexpr auto options = static_cast<utf8proc_option_t>(  // NOLINT(*-enum-*)
      UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()),
                                 std::ssize(name), &mapped, options);
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, std::free);
  // A name that is not UTF-8 keeps its bytes.
  fold_ascii(size < 0 ? name : std::string_view(reinterpret_cast<const char*>(mapped), size), out);
}

}  // namespace sluice::mask
