#include <utility>

#include "engine/aggregate/field_table.h"
#include "engine/aggregate/group_table.h"
#include "engine/scan/collector.h"
#include "engine/scan/read_state.h"

namespace sluice::scan {
namespace {

constexpr std::size_t usual_top_values = 5;

template <typename Counts>
struct Folded final : PartialResult {
  explicit Folded(Counts of) : counts(std::move(of)) {}

  Counts counts;
};

/// What collectors of groups and of fields share.
class SummaryCollector : public Collector {
 public:
  explicit SummaryCollector(ReadState& state) : state_(state) {}

  Result<Stop> release(Result<Stop> stop) final {
    // A summary that an error cut short could be taken for the answer.
    Result<> shown;
    const bool shows = stop && *stop != Stop::Cancelled;
    if (shows) {
      const bool partial = *stop == Stop::ScanCeiling || *stop == Stop::TimeCeiling;
      shown = show(*state_.sink.renderer(), partial);
    }
    if (!shows || !shown) state_.withhold_cursor();
    SLUICE_TRY(shown);
    return stop;
  }

 protected:
  virtual Result<> show(Renderer& form, bool partial) = 0;

  ReadState& state() { return state_; }

 private:
  ReadState& state_;
};

class GroupCollector final : public SummaryCollector {
 public:
  GroupCollector(ReadState& state, aggregate::Grouping grouping)
      : SummaryCollector(state),
        grouping_(std::move(grouping)),
        table_(grouping_, state.allowance()) {}

  std::unique_ptr<Renderer> renderer() override { return std::make_unique<Counting>(grouping_); }

  Result<> take(std::string_view /*rendered*/, PartialResult* folded) override {
    return table_.merge(static_cast<Folded<aggregate::GroupCounts>*>(folded)->counts);
  }

 private:
  class Counting final : public Renderer {
   public:
    explicit Counting(const aggregate::Grouping& grouping) : counter_(grouping) {}

    Result<> render(record::RecordView& record, std::string& out) override {
      return counter_.note(record, out);
    }
    std::unique_ptr<PartialResult> fold(std::string_view rendered) override {
      return std::make_unique<Folded<aggregate::GroupCounts>>(counter_.fold(rendered));
    }

   private:
    aggregate::GroupCounter counter_;
  };

  Result<> show(Renderer& form, bool partial) override {
    const query::Search& search = state().request.search;
    Summary& summary = state().summary;
    for (std::size_t stat = 0; stat < search.stats.size(); ++stat) {
      if (const std::uint64_t count = table_.not_numbers()[stat]; count > 0)
        summary.not_numbers.push_back({search.stats[stat], count});
    }
    for (std::size_t target = 0; target < grouping_.targets.size(); ++target) {
      const std::string& name = grouping_.targets[target].text;
      if (summary.tally.matched > 0 && !table_.seen()[target] &&
          !std::ranges::contains(summary.absent, name))
        summary.absent.push_back(name);
    }
    SLUICE_TRY(table_.finish(search.top, [&](aggregate::GroupPage page) -> Result<> {
      std::string out;
      page.partial = partial;
      SLUICE_TRY(form.render_groups(page, out));
      return state().release(out);
    }));
    summary.groups = table_.size();
    return {};
  }

  const aggregate::Grouping grouping_;
  aggregate::GroupTable table_;
};

class FieldCollector final : public SummaryCollector {
 public:
  explicit FieldCollector(ReadState& state)
      : SummaryCollector(state), table_(state.budget.collecting) {}

  std::unique_ptr<Renderer> renderer() override { return std::make_unique<Counting>(); }

  Result<> take(std::string_view /*rendered*/, PartialResult* folded) override {
    table_.merge(static_cast<Folded<aggregate::FieldSample>*>(folded)->counts);
    return {};
  }

 private:
  class Counting final : public Renderer {
   public:
    Result<> render(record::RecordView& record, std::string& out) override {
      return aggregate::note_fields(record, out);
    }
    std::unique_ptr<PartialResult> fold(std::string_view rendered) override {
      return std::make_unique<Folded<aggregate::FieldSample>>(
          aggregate::count_fields(rendered, scratch_));
    }

   private:
    spill::CounterMap scratch_;
  };

  Result<> show(Renderer& form, bool partial) override {
    state().summary.more_fields = table_.more();
    const auto fields = table_.profiles(state().request.search.top.value_or(usual_top_values));
    if (fields.empty()) return {};
    std::string out;
    SLUICE_TRY(form.render_fields({fields, table_.records(), partial}, out));
    return state().release(out);
  }

  aggregate::FieldTable table_;
};

}  // namespace

Result<std::unique_ptr<Collector>> collect_summary(ReadState& state) {
  const query::Search& search = state.request.search;
  if (!state.sink.renderer())
    return fail(Fault::Invalid, "a summary has its own counts, so it cannot be counted");
  if (search.fields) return std::make_unique<FieldCollector>(state);
  auto grouping = SLUICE_TRY(aggregate::Grouping::parse(search.by, search.stats));
  return std::make_unique<GroupCollector>(state, std::move(grouping));
}

}  // namespace sluice::scan
