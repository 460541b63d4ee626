#include "sluice/result.h"

#include <map>

#include "sluice/format.h"

namespace sluice {

struct Error::Fields : std::map<ErrorField, std::string> {};

Error Error::within(std::string_view where) const {
  Error placed = field(ErrorField::Cause).empty() ? with(ErrorField::Cause, message) : *this;
  placed.message = std::string(where) + ": " + message;
  return placed;
}

Error Error::with(ErrorField name, std::string_view value) const {
  auto more = std::make_shared<Fields>(fields ? *fields : Fields());
  (*more)[name] = value;
  return {fault, message, std::move(more)};
}

std::string_view Error::field(ErrorField name) const {
  return fields && fields->contains(name) ? fields->at(name) : std::string_view();
}

Error make_error(Fault fault, std::string_view format, std::format_args args) {
  return {fault, format_erased(format, args)};
}

std::string format_erased(std::string_view format, std::format_args args) {
  return std::vformat(format, args);
}

}  // namespace sluice
