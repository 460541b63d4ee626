#include "formats/schema/document_path.h"

#include <algorithm>
#include <cctype>

#include "base/json/write.h"

namespace sluice::schema {
namespace {

bool is_identifier(std::string_view name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::ranges::all_of(name, fits) && std::isdigit(name.front()) == 0;
}

}  // namespace

Error at_path(std::string_view path, const Error& cause) {
  return cause.within(path).with(ErrorField::Path, path);
}

std::string DocumentPath::spelled() const {
  if (parent_ == nullptr) return "$";
  std::string path = parent_->spelled();
  if (index_ != no_index) {
    path += formatted("[{}]", index_);
  } else if (is_identifier(name_)) {
    path.append(".").append(name_);
  } else {
    json::append_string(path += '[', name_);
    path += ']';
  }
  return path;
}

}  // namespace sluice::schema
