#include "proxy/policies/built_in.h"

#include <algorithm>
#include <array>

namespace sluice::proxy {

// To add a filter, define its `make_` function in a new file of this folder, name that function
// here, and give it a row in the table below.
MakeFilter make_log;
MakePolicy make_mask, make_validate, make_view;

namespace {

constexpr std::array built_in_filters{
    BuiltInFilter{.type = "log", .make = make_log},
    BuiltInFilter{.type = "mask", .policy = make_mask, .runner = fetch_record_factory},
    BuiltInFilter{.type = "validate", .policy = make_validate, .runner = produce_record_factory},
    BuiltInFilter{.type = "view", .policy = make_view, .runner = fetch_record_factory},
};

}  // namespace

void add_built_in_filters(Registry& registry) {
  for (const BuiltInFilter& each : built_in_filters)
    registry.add(std::string(each.type), each.make);
}

const BuiltInFilter* find_record_policy(std::string_view type) {
  const auto* const found = std::ranges::find(built_in_filters, type, &BuiltInFilter::type);
  return found != built_in_filters.end() && found->policy != nullptr ? found : nullptr;
}

}  // namespace sluice::proxy
