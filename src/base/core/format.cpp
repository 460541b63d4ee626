#include "sluice/format.h"

namespace sluice {

std::string format_erased(std::string_view format, std::format_args args) {
  return std::vformat(format, args);
}

}  // namespace sluice
