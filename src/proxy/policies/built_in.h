#pragma once

#include <memory>
#include <string_view>

#include "proxy/policies/access.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

struct PolicySetup;

/// Makes the factory of a plain filter, as a plug-in does. A reload that changes the filter's
/// settings reaches only new connections.
using MakeFilter = Result<std::unique_ptr<FilterFactory>>(const FactorySetup& setup);

/// Makes a record policy from one entry of `filters`. It checks the settings, and connects to
/// nothing. A reload calls it again, and open connections use the result from their next message.
using MakePolicy = Result<ChooseRule>(const Setting& settings, const PolicySetup& setup);

/// A `type` of filter that a listener can name without a plug-in: a plain filter or a record
/// policy. The table of them is in built_in.cpp.
struct BuiltInFilter {
  std::string_view type;
  MakeFilter* make = nullptr;
  MakePolicy* policy = nullptr;
  /// What runs `policy`: `fetch_record_factory` or `produce_record_factory`.
  decltype(&fetch_record_factory) runner = nullptr;
};

/// Adds every built-in type to `registry`, so that no plug-in can take its name. A record policy's
/// entry there has no maker, as it needs a `PolicySetup`: see `find_record_policy`.
void add_built_in_filters(Registry& registry);

/// The built-in record policy called `type`. Null for a plain filter, a plug-in or an unknown name.
const BuiltInFilter* find_record_policy(std::string_view type);

/// The filter that enforces each client's grants. It has no `type`: it stands nearest the client on
/// any listener that gives roles or shares the proxy's identity. `access` outlives the factory.
std::unique_ptr<FilterFactory> make_grants(const Reloadable<ListenerAccess>& access);

}  // namespace sluice::proxy
