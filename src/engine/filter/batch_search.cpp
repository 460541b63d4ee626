#include "engine/filter/batch_search.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text/probe_scanner.h"
#include "engine/filter/escapes.h"

namespace sluice::filter {
namespace {

/// A scanner for every escape that `may_escape_ascii` looks for. It has a few false hits.
const text::ProbeScanner& escape_scanner() {
  static const text::ProbeScanner scanner = [] {
    std::array probes{text::Probe::exact(0, '\\'), text::Probe::exact(1, 'u')};
    probes[1].widen('/');
    return text::ProbeScanner(probes, text::ProbeScanner::Lead::Common);
  }();
  return scanner;
}

}  // namespace

void BatchSearch::start(Bytes batch) {
  batch_ = batch;
  escapes_ = {};
  literals_.clear();
}

bool BatchSearch::may_hold(Bytes bytes, const text::FoldedSearch& literal) {
  const std::size_t at = reinterpret_cast<std::uintptr_t>(std::to_address(bytes.begin())) -
                         reinterpret_cast<std::uintptr_t>(std::to_address(batch_.begin()));
  if (at >= batch_.size() || bytes.size() > batch_.size() - at)
    return literal.found_in(bytes) || may_escape_ascii(bytes);

  const auto starts_within = [&](Clear& clear, const auto& find) {
    if (at < clear.from || at > clear.next) clear = {at, find()};
    return clear.next < at + bytes.size();
  };
  const auto find_literal = [&] {
    return literal.find(batch_, at).value_or(text::Span{batch_.size()}).begin;
  };
  const auto find_escape = [&] { return escape_scanner().find(batch_, at, batch_.size()); };
  const auto known = std::ranges::find(literals_, &literal, &Literal::search);
  Clear& clear = (known != literals_.end() ? *known : literals_.emplace_back(&literal)).clear;
  return (starts_within(clear, find_literal) && literal.found_in(bytes)) ||
         (starts_within(escapes_, find_escape) && may_escape_ascii(bytes));
}

}  // namespace sluice::filter
