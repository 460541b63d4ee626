#include "engine/scan/latest.h"

#include <map>

#include "base/core/units.h"
#include "engine/record/record.h"
#include "engine/spill/counters.h"
#include "engine/spill/packing.h"

namespace sluice::scan {
namespace {

/// Renders a record as its offset, doubled, with 1 added if it is a tombstone; and then its part's
/// place in the plan and its key as one text, which is empty if it has no key.
class KeyRenderer final : public Renderer {
 public:
  explicit KeyRenderer(const ReadPlan& plan) {
    for (const PlannedPartition& part : plan.parts) {
      const auto place = static_cast<std::uint32_t>(places_.size());
      places_[{part.partition.partition, part.partition.topic}] = place;
    }
  }

  Result<> render(record::RecordView& record, std::string& out) override {
    const NullableBytes key = record.key().bytes();
    spill::pack(out,
                2 * static_cast<std::uint64_t>(record.offset()) + (record.value().bytes() ? 0 : 1));
    spill::pack(out, static_cast<std::uint32_t>(key ? sizeof(std::uint32_t) + key->size() : 0));
    if (!key) return {};
    spill::pack(out, places_.at({record.partition(), record.topic()}));
    out += *key;
    return {};
  }

 private:
  std::map<std::pair<client::PartitionId, std::string_view>, std::uint32_t> places_;
};

/// Keeps each key's last offset. It tells the user's sink only how far it has got.
class KeySink final : public Sink {
 public:
  KeySink(ReadState& outer, const ReadPlan& plan)
      : outer_(outer), plan_(plan), last_offsets_(outer.allowance()) {}

  std::unique_ptr<Renderer> renderer() override { return std::make_unique<KeyRenderer>(plan_); }

  Result<> write(std::string_view rendered) override {
    while (!rendered.empty()) {
      const spill::CounterValue last{.amount = spill::unpack<std::uint64_t>(rendered),
                                     .keeps = spill::CounterValue::Keeps::Greatest};
      if (const Bytes key = spill::unpack_text(rendered); key.empty()) {
        ++keyless;
      } else {
        SLUICE_TRY(last_offsets_.add(key, last));
      }
    }
    return {};
  }

  bool tick(const Progress& progress) override { return outer_.tick_first_pass(progress); }

  /// For each part of the plan.
  Result<std::vector<OffsetSet>> live_offsets() {
    std::vector<OffsetSet> live(plan_.parts.size());
    std::size_t bytes = 0;
    const std::size_t most_bytes = outer_.budget.collecting;
    SLUICE_TRY(last_offsets_.drain([&](Bytes key, const spill::CounterValue& last) -> Result<> {
      if (last.amount % 2 == 0)
        bytes += live[spill::unpack<std::uint32_t>(key)].add(static_cast<Offset>(last.amount / 2));
      if (bytes <= most_bytes) return {};
      return fail(Fault::Limit,
                  "the offsets of the latest records take more than {}: read fewer partitions",
                  format_size(most_bytes));
    }));
    for (OffsetSet& offsets : live) offsets.seal();
    return live;
  }

  std::uint64_t keyless = 0;

 private:
  ReadState& outer_;
  const ReadPlan& plan_;
  spill::CounterTable last_offsets_;
};

}  // namespace

Result<Stop> find_latest(ReadState& state, client::Source& source) {
  const query::Search& search = state.request.search;
  const ReadRequest request{.search = {.pass = search.pass,
                                       .max_scan = search.max_scan,
                                       .max_time = search.max_time,
                                       .max_rate = search.max_rate,
                                       .broker_timeout = search.broker_timeout}};
  // A record that is stamped before the start time still replaces those that it follows.
  const ScanSettings& asked = state.plan.settings;
  const ScanSettings settings{.isolation = asked.isolation,
                              .times = {.last = asked.times.last},
                              .first_offset = asked.first_offset};

  ReadPlan plan{.settings = settings};
  std::vector<PlannedPartition*> wanting;
  for (PlannedPartition& part : state.plan.parts) {
    // What a newest-first cursor has left behind replaces older records too.
    if (asked.newest && !part.key_end) part.key_end = std::min(part.end, wanted_end(search));
    if (part.live || part.range.empty()) continue;
    if (plan.topics.empty() || plan.topics.back().metadata.name != part.partition.topic) {
      const Decoding as_stored{.value_chosen = true, .key_chosen = true};
      plan.topics.push_back(
          {part.topic->metadata, as_stored, {}, serde::SerdePicker(as_stored.serdes)});
    }
    const Offset to = std::min(part.key_end.value_or(part.range.to), part.end);
    plan.parts.push_back({&plan.topics.back(), part.partition, {part.range.from, to}});
    plan.parts.back().skips = part.skips_for_key;
    wanting.push_back(&part);
  }
  if (wanting.empty()) return Stop::End;

  const ReadPlan names{.parts = plan.parts};
  KeySink sink(state, names);
  ReadState keys(request, std::move(plan), state.budget, sink, state.began());
  const Result<Stop> stop = read_forward(keys, source);
  state.summary.failed_at = keys.summary.failed_at;
  state.failed_topic = keys.failed_topic;
  if (stop && *stop != Stop::End) state.summary.tally.scanned += keys.summary.tally.scanned;
  if (stop != Stop::End) return stop;

  auto live = SLUICE_TRY(sink.live_offsets());
  for (std::size_t place = 0; place < wanting.size(); ++place)
    wanting[place]->live = std::make_shared<const OffsetSet>(std::move(live[place]));
  state.summary.keyless += sink.keyless;
  return Stop::End;
}

}  // namespace sluice::scan
