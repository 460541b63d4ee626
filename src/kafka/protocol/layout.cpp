#include "kafka/protocol/layout.h"

#include <algorithm>

namespace sluice::wire {

const Api* find_api(ApiKey key) {
  const auto all = apis();
  const auto found = std::ranges::lower_bound(all, key, {}, &Api::key);
  return found != all.end() && found->key == key ? &*found : nullptr;
}

std::string_view name_of(ApiKey key) {
  const Api* const api = find_api(key);
  return api == nullptr ? std::string_view() : api->name;
}

Result<> check_version(const MessageLayout& layout, Version version) {
  if (layout.versions.contains(version)) return {};
  return fail(Fault::Unsupported, "version {} of {} is not supported", version, layout.name);
}

}  // namespace sluice::wire
