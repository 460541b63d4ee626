#pragma once

#include "base/json/path/syntax.h"
#include "base/json/projection.h"

namespace sluice::json::path {

/// See `Path::add_reads`.
void add_reads(const Query& query, Projection& projection, bool reads_selected);

}  // namespace sluice::json::path
