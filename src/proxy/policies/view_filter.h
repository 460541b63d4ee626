#pragma once

#include <memory>
#include <string>

#include "filter/filter.h"
#include "proxy/policies/view_scripts.h"
#include "proxy/policies/view_serdes.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// What the filters of one view share.
struct View {
  const filter::Filter filter;
  const bool hides_tombstones;
  ViewSerdes::Source serdes;
  ScriptWorkers workers{filter.script()};
};

std::unique_ptr<RecordFilter> view_filter(std::shared_ptr<View> view, std::string topic);

}  // namespace sluice::proxy
