#pragma once

#include <memory>
#include <string>
#include <utility>

#include "engine/filter/filter.h"
#include "proxy/policies/policies.h"
#include "proxy/policies/view_scripts.h"
#include "proxy/policies/view_serdes.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// What the filters of one view share.
struct ViewPolicy {
  enum class Tombstones {
    Match,  ///< The filter tests them, as it does in a read.
    Pass,
    Hide,
  };

  struct Options {
    Tombstones tombstones = Tombstones::Match;
    /// A record that cannot be decoded, and does not match as text, is hidden and no failure.
    bool trusts_text = false;
  };

  ViewPolicy(filter::CompiledFilter test, Options chosen, const PolicySetup& setup)
      : filter(std::move(test)), options(chosen), catalog(setup.catalog) {}

  const filter::CompiledFilter filter;
  const Options options;
  const serde::Catalog catalog;
  ScriptWorkers workers{filter.script()};
};

std::unique_ptr<RecordFilter> view_filter(std::shared_ptr<ViewPolicy> view, std::string topic);

}  // namespace sluice::proxy
