#include "proxy/policies/view_filter.h"

#include <optional>
#include <vector>

#include "engine/filter/candidates.h"
#include "engine/filter/matcher.h"
#include "engine/record/record.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/registry_serde.h"

namespace sluice::proxy {
namespace {

FetchVerdict verdict_of(const Error& error) {
  const bool passing = error.fault == Fault::Unavailable || error.fault == Fault::Denied;
  return passing ? FetchVerdict::retry(error.message) : FetchVerdict::fail(error.message);
}

/// Leaves out what a script threw, which may be made of the record.
Error without_thrown_text(const Error& error) {
  const std::string_view harmless = error.field(ErrorField::Code);
  return error.fault == Fault::Invalid && !harmless.empty()
             ? Error{error.fault, std::string(harmless)}
             : error;
}

class ViewFilter final : public RecordFilter {
 public:
  ViewFilter(std::shared_ptr<ViewPolicy> view, std::string topic)
      : view_(std::move(view)),
        topic_(std::move(topic)),
        serdes_(view_->catalog, topic_, view_->filter),
        matcher_(view_->filter) {}

  void begin(const RecordBatch& batch) override {
    batch_ = batch;
    failure_.reset();
    chosen_ = serdes_.choose_for(batch.records);
    const bool prefilters =
        chosen_ && !trial_.resting() && matcher_.select_prefilter(serdes_.get());
    filter::Candidates candidates(matcher_, batch.stored);
    std::size_t left = 0;
    states_.clear();
    undecoded_.assign(batch.records.size(), false);
    for (const Record& record : batch.records) {
      State state = !prefilters || candidates.include(record.stored_headers) ? State::Untested
                                                                             : State::Hidden;
      if (const auto rule = view_->options.tombstones;
          !record.value && rule != ViewPolicy::Tombstones::Match)
        state = rule == ViewPolicy::Tombstones::Pass ? State::Shown : State::Hidden;
      left += state == State::Untested ? 1 : 0;
      states_.push_back(state);
    }
    trial_.weigh(prefilters, states_.size(), left);
  }

  FetchVerdict on_fetch(const Record& record) override {
    const auto index = static_cast<std::size_t>(&record - batch_.records.data());
    if (states_.at(index) == State::Untested) {
      if (!chosen_) return verdict_of(chosen_.error());
      if (!failure_ || failure_->index != index)
        failure_ = view_->filter.script() ? run_script(index) : test(index, State::Shown);
      if (states_[index] == State::Untested) return verdict_of(failure_.value().error);
    }
    if (states_[index] == State::Shown) return FetchVerdict::keep();
    if (view_->options.trusts_text) return FetchVerdict::hide();
    // A read counts such records in its closing line. A consumer would never hear of them.
    if (undecoded_[index])
      return FetchVerdict::fail("the view cannot decode it with the topic's serde");
    if (serdes_.misreads(record)) {
      return FetchVerdict::fail(
          "its value is binary, so the view cannot search it as text; give the cluster a "
          "registry, or the topic a serde");
    }
    return FetchVerdict::hide();
  }

 private:
  enum class State : char { Untested, Shown, Hidden };

  /// Why the record at `index` could not be tested.
  struct Failure {
    std::size_t index;
    Error error;
  };

  /// Loads a record, and puts it to every test but the script.
  std::optional<Failure> test(std::size_t index, State if_passed) {
    const Record& given = batch_.records[index];
    record_.reset({given.offset, given.timestamp, given.key, given.value, given.stored_headers},
                  topic_, batch_.partition, serdes_.get());
    const Result<bool> passed = matcher_.matches(record_);
    if (!passed) return Failure{index, passed.error()};
    states_[index] = *passed ? if_passed : State::Hidden;
    note_fallbacks(index);
    return std::nullopt;
  }

  /// Notes whether the loaded record fell back to text. Under `registry`, bytes that name no schema
  /// are meant as text.
  void note_fallbacks(std::size_t index) {
    if (record_.fallbacks() == 0) return;
    const wire::RawRecord raw{.headers = batch_.records[index].stored_headers};
    const auto undecoded = [&](const record::Payload& field, serde::Side side,
                               const serde::SerdePtr& serde) {
      return field.fell_back() &&
             (serde->name() != serde::registry_name ||
              serde::AutoSerde::is_framed({field.bytes().value_or(""), side, &raw}));
    };
    undecoded_[index] = undecoded(record_.key(), serde::Side::Key, serdes_.get().key) ||
                        undecoded(record_.value(), serde::Side::Value, serdes_.get().value);
  }

  /// Tests records from `first` on, until the script has had a batch or one of them fails.
  std::optional<Failure> run_script(std::size_t first) {
    const auto loan = view_->workers.borrow();
    if (!loan) return Failure{first, loan.error()};
    script::Runner& runner = **loan;
    std::optional<Failure> failure;
    std::size_t end = first;
    for (; end < states_.size() && !runner.full(); ++end) {
      if (states_[end] == State::Untested) failure = test(end, State::Untested);
      if (!failure && states_[end] == State::Untested) {
        if (const Result<> added = runner.add(record_); !added)
          failure = Failure{end, added.error()};
        note_fallbacks(end);
      }
      if (failure) break;
    }
    for (std::size_t index = first; index < end; ++index) {
      if (states_[index] != State::Untested) continue;
      const Result<bool> passed = runner.verdict();
      if (!passed) return Failure{index, without_thrown_text(passed.error())};
      states_[index] = *passed ? State::Shown : State::Hidden;
    }
    return failure;
  }

  const std::shared_ptr<ViewPolicy> view_;
  const std::string topic_;
  ViewSerdes serdes_;
  filter::Matcher matcher_;
  filter::PrefilterTrial trial_;
  record::RecordView record_;

  RecordBatch batch_;
  Result<> chosen_;
  /// One for each record of the batch.
  std::vector<State> states_;
  std::vector<bool> undecoded_;
  std::optional<Failure> failure_;
};

}  // namespace

std::unique_ptr<RecordFilter> view_filter(std::shared_ptr<ViewPolicy> view, std::string topic) {
  return std::make_unique<ViewFilter>(std::move(view), std::move(topic));
}

}  // namespace sluice::proxy
