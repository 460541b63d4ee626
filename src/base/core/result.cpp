#include "sluice/result.h"

namespace sluice {

Error Error::within(std::string_view where) const {
  return {fault, std::string(where) + ": " + message};
}

Error make_error(Fault fault, std::string_view format, std::format_args args) {
  return {fault, format_erased(format, args)};
}

}  // namespace sluice
