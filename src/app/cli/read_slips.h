#pragma once

#include "app/cli/read_flags.h"
#include "engine/query/search.h"
#include "sluice/result.h"

// The slips that people make in a read's flags, and what to tell them.

namespace sluice::cli {

/// Refuses flags that parse, but cannot mean what was typed.
Result<> refuse_slips(const ReadFlags& flags, const query::Search& search);

/// Makes a refusal fit to be shown: it says when quotes were probably lost, and repeats no word
/// that may be a piece of a filter.
Error explain_lost_quotes(Error error, const query::Search& search);

}  // namespace sluice::cli
