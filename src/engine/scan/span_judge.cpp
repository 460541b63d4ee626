#include "engine/scan/span_judge.h"

#include <algorithm>

#include "engine/index/field.h"

namespace sluice::scan {
namespace {

using index::only;
using serde::Side;

/// Whether the span has all of `tokens`. One that it lacks goes first, as the next span is likely
/// to lack it too.
Result<bool> has_all(index::SpanFile& file, std::size_t number,
                     std::vector<index::WordToken>& tokens) {
  for (index::WordToken& token : tokens) {
    if (SLUICE_TRY(file.may_have(number, token))) continue;
    std::swap(token, tokens.front());
    return false;
  }
  return true;
}

Result<bool> meets(index::SpanFile& file, std::size_t number, index::Need& need) {
  for (std::vector<index::WordToken>& tokens : need.choices) {
    if (SLUICE_TRY(has_all(file, number, tokens))) return true;
  }
  return false;
}

}  // namespace

SpanJudge::SpanJudge(const ReadRequest& request, const ScanSettings& settings,
                     const PlannedTopic& topic)
    : request_(request),
      settings_(settings),
      topic_(topic),
      inspector_(request),
      of_filter_(index::needs_of(request.filter)),
      of_key_{std::string(index::key_field)} {}

bool SpanJudge::has_needs_in(std::span<const std::string> fields) const {
  const auto is_there = [&](const index::Need& need) { return need.is_indexed_by(fields); };
  return std::ranges::any_of(of_filter_, is_there) || (topic_.key && is_there(of_key_));
}

Result<> SpanJudge::turn_to(const index::SpanFile& file, std::span<const std::string> fields) {
  needs_ = of_filter_;
  std::erase_if(needs_, [&](const index::Need& need) { return !need.is_indexed_by(fields); });
  of_key_.choices.clear();
  if (!topic_.key || !of_key_.is_indexed_by(fields)) return {};

  const serde::Serde& serde = *topic_.decoding.serdes.key;
  std::vector<serde::CompiledSchemaPtr> schemas{serde.fixed_schema()};
  for (const index::SchemaDigest& each : file.schemas()) {
    if (each.of_keys != 0) schemas.push_back(SLUICE_TRY(serde.schema_by_id(each.id)));
  }
  std::erase(schemas, nullptr);
  of_key_.choices = SLUICE_TRY(topic_.key->tokens(serde, schemas));
  return {};
}

Result<SpanJudge::Verdict> SpanJudge::judge(index::SpanFile& file, std::size_t number) {
  const index::IndexedSpan& span = file.spans()[number];
  const TimeRange times = settings_.times;
  // The read has to meet the record that ends the partition for it.
  if (span.must_scan != 0 || span.latest > late_after(request_.search, times)) return Verdict::Scan;
  if (is_searchable(span)) {
    if (of_key_.is_useful() && !SLUICE_TRY(meets(file, number, of_key_))) return Verdict::LacksKey;
    for (index::Need& need : needs_) {
      if (!SLUICE_TRY(meets(file, number, need))) return Verdict::Skip;
    }
  }
  return span.latest < times.first || span.earliest > times.last ? Verdict::Skip : Verdict::Scan;
}

bool SpanJudge::is_searchable(const index::IndexedSpan& span) const {
  constexpr index::FormatSet readable =
      only(PayloadFormat::Plain) | only(PayloadFormat::Json) | only(PayloadFormat::Text);
  const auto hides_something = [this](Side side, index::FormatSet formats) {
    // Text is reported under a path only in a topic that has no JSON.
    const bool lacks_documents =
        (formats & only(PayloadFormat::Text)) != 0 && (formats & only(PayloadFormat::Json)) == 0;
    return inspector_.searches(side) &&
           ((formats & ~readable) != 0 || (inspector_.needs_document(side) && lacks_documents));
  };
  const bool is_framed = (span.value_formats & only(PayloadFormat::Framed)) != 0;
  return !hides_something(Side::Key, span.key_formats) &&
         !hides_something(Side::Value, span.value_formats) &&
         (!is_framed || request_.filter.empty());
}

}  // namespace sluice::scan
