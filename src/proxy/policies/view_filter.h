#pragma once

#include <memory>
#include <string>
#include <utility>

#include "filter/filter.h"
#include "proxy/policies/policies.h"
#include "proxy/policies/view_scripts.h"
#include "proxy/policies/view_serdes.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// What the filters of one view share.
struct View {
  View(filter::Filter test, bool without_tombstones, const PolicySetup& setup)
      : filter(std::move(test)),
        hides_tombstones(without_tombstones),
        serdes{setup.catalog, setup.registry, {}} {}

  const filter::Filter filter;
  const bool hides_tombstones;
  ViewSerdes::Source serdes;
  ScriptWorkers workers{filter.script()};
};

std::unique_ptr<RecordFilter> view_filter(std::shared_ptr<View> view, std::string topic);

}  // namespace sluice::proxy
