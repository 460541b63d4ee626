#include "base/json/build.h"

#include <cmath>

#include "sluice/format.h"

namespace sluice::json {

Object& Object::merge(const Object& more) {
  if (more.text_ == "{}") return *this;
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_.append(more.text_, 1);
  return *this;
}

void Object::append_real(double value) {
  text_ += std::isfinite(value) ? formatted("{}", value) : "null";
}

}  // namespace sluice::json
