#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/core/strings.h"
#include "engine/filter/candidates.h"
#include "engine/filter/filter.h"
#include "engine/filter/matcher.h"
#include "engine/query/options.h"
#include "engine/record/record.h"
#include "engine/script/script.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/registry_serde.h"
#include "proxy/policies/entry.h"
#include "proxy/policies/policies.h"
#include "proxy/policies/view_scripts.h"
#include "proxy/policies/view_serdes.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {
namespace {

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

Result<filter::CompiledFilter> compile_at(const Setting& setting, const filter::FilterSpec& spec) {
  return filter::CompiledFilter::compile(spec).transform_error([&](const Error& error) {
    return error.within(formatted("{}: {}", setting.origin, setting.key));
  });
}

/// A view's keys are the flags of `sluice read` with the same names.
Result<filter::CompiledFilter> read_filter(const Setting& settings) {
  query::Search search;
  const auto apply = [&](std::string_view key, const Setting& value) -> Result<> {
    return query::option_for(formatted("--{}", key)).parse(search, SLUICE_TRY(text_of(value)));
  };
  if (const Setting* where = settings.find("where")) {
    // One more at a time, so that an error has its own line.
    for (const Setting& condition : SLUICE_TRY(where->items())) {
      SLUICE_TRY(apply("where", condition));
      SLUICE_TRY(compile_at(condition, search.filter));
    }
  }
  const Setting* blamed = settings.find("anywhere");
  search.filter.anywhere = SLUICE_TRY(chooses(settings, "anywhere", "false", "true"));
  if (blamed == nullptr) blamed = settings.find("word");
  search.filter.word = SLUICE_TRY(chooses(settings, "word", "false", "true"));
  for (const std::string_view key : {"contains", "regex", "jsonpath", "script"}) {
    const Setting* const value = settings.find(key);
    if (value == nullptr) continue;
    if (search.filter.box)
      return value->refuse(
          "is one too many: give one of contains, regex, jsonpath and script, and more tests under "
          "where");
    SLUICE_TRY(apply(key, *value));
    blamed = value;
  }
  return compile_at(blamed != nullptr ? *blamed : settings, search.filter);
}

Result<ViewPolicy::Tombstones> read_tombstones(const Setting& settings,
                                               const filter::CompiledFilter& filter) {
  const Setting* const setting = settings.find("tombstones");
  const std::string word = setting == nullptr ? "match" : ascii_lower(setting->scalar);
  if (setting != nullptr && word != "match" && word != "pass" && word != "hide")
    return setting->refuse("must be match, pass or hide");
  if (word == "pass") return ViewPolicy::Tombstones::Pass;
  // Such a script is likely to throw on a null value, which would stop the consumer there.
  const bool needs_value = filter.script() && filter.script()->reads.value.any();
  return word == "hide" || needs_value ? ViewPolicy::Tombstones::Hide
                                       : ViewPolicy::Tombstones::Match;
}

Result<std::vector<std::string>> read_exempt(const Setting& settings,
                                             const std::vector<std::string>& known) {
  const Setting* const roles = settings.find("exempt");
  if (roles == nullptr) return {};
  auto names = SLUICE_TRY(texts_of(*roles));
  for (const std::string& name : names) {
    if (std::ranges::contains(known, name)) continue;
    return roles->refuse(
        formatted("names {}, which is not a role; {}", name,
                  known.empty() ? "the file has none" : "the roles are " + join(known, ", ")));
  }
  return names;
}

Result<> check_masks(const filter::CompiledFilter& filter, const TopicGlobs& topics,
                     const PolicySetup& setup) {
  mask::Masking masking;
  std::ranges::copy_if(setup.masks, std::back_inserter(masking.masks),
                       [&](const mask::MaskPtr& mask) {
                         return topics.overlap(mask->topics) &&
                                (mask->clusters.empty() ||
                                 TopicGlobs{mask->clusters}.cover(setup.access->place().cluster));
                       });
  return masking.check(filter, /*seeks_key=*/false);
}

}  // namespace

Result<ChooseRule> make_view(const Setting& settings, const PolicySetup& setup) {
  if (const Setting* roles = settings.find("roles")) {
    return roles->refuse(
        "is not a key of a view, which binds every client; remove it, and list under exempt the "
        "roles that may see every record");
  }
  SLUICE_TRY(
      settings.expect_keys({"topics", "contains", "regex", "jsonpath", "script", "anywhere", "word",
                            "where", "exempt", "tombstones", "undecodable", "mode"}));
  const TopicGlobs topics = SLUICE_TRY(TopicGlobs::of(settings));
  const filter::CompiledFilter filter = SLUICE_TRY(read_filter(settings));
  const auto exempt = SLUICE_TRY(read_exempt(settings, setup.roles));
  const auto tombstones = SLUICE_TRY(read_tombstones(settings, filter));
  const bool trusts_text = SLUICE_TRY(chooses(settings, "undecodable", "fail", "text"));
  const RecordRule::Options options{
      .hides = true, .observe = SLUICE_TRY(chooses(settings, "mode", "enforce", "observe"))};
  if (filter.empty() && tombstones != ViewPolicy::Tombstones::Hide) {
    return fail(Fault::Invalid, "{}: a view needs contains, regex, jsonpath, script or where",
                settings.origin);
  }
  if (const auto checked = check_masks(filter, topics, setup); !checked) {
    return fail(Fault::Invalid, "{}: {}", settings.origin, checked.error().message);
  }

  const auto view =
      std::make_shared<ViewPolicy>(filter, ViewPolicy::Options{tombstones, trusts_text}, setup);
  const auto rules = std::make_shared<RuleCache>([=](const std::string& topic) -> RuleCache::Rule {
    if (!topics.cover(topic)) return nullptr;
    return std::make_shared<RecordRule>(
        [view, topic] { return std::make_unique<ViewFilter>(view, topic); }, options);
  });
  return [rules, exempt, access = setup.access](const std::string& topic,
                                                const Context& context) -> RuleCache::Rule {
    const auto& held = access->of(context.principal()).roles;
    return std::ranges::find_first_of(held, exempt) == held.end() ? rules->of(topic) : nullptr;
  };
}

}  // namespace sluice::proxy
