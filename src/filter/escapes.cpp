#include "filter/escapes.h"

#include <algorithm>
#include <optional>

#include "json/grammar.h"
#include "text/utf8.h"

namespace sluice::filter {

void unescape(std::string_view text, std::string& out, std::vector<std::size_t>* origins) {
  out.clear();
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t backslash = std::min(text.find('\\', at), text.size());
    out.append(text.substr(at, backslash - at));
    while (origins != nullptr && at < backslash) origins->push_back(at++);
    if (backslash == text.size()) break;

    std::string_view rest = text.substr(backslash + 1);
    if (const std::optional<char32_t> character = json::take_escape(rest)) {
      text::append_utf8(out,
                        json::is_surrogate(*character) ? text::replacement_character : *character);
      at = text.size() - rest.size();
    } else {
      out.push_back('\\');
      at = backslash + 1;
    }
    if (origins != nullptr) origins->resize(out.size(), backslash);
  }
  if (origins != nullptr) origins->push_back(text.size());
}

}  // namespace sluice::filter
