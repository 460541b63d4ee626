#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/mask/in_format/record_masker.h"
#include "proxy/policies/policies.h"

namespace sluice::proxy {
namespace {

using Schemas = std::shared_ptr<serde::RegistrySchemas>;

/// Masks the fetched records of one topic. For one thread.
class MaskFilter final : public RecordFilter {
 public:
  MaskFilter(const std::shared_ptr<const mask::Masking>& masking, const Schemas& schemas)
      : masking_(masking), masker_(masking, schemas) {}

  void begin(const RecordBatch& batch) override {
    count_hits();
    if (!batch.records.empty()) last_offset_ = batch.records.back().offset;
  }

  FetchVerdict on_fetch(const Record& record) override {
    const auto masked =
        masker_.mask({.key = record.key, .value = record.value, .headers = record.stored_headers});
    if (masked) hits_.add(masked->hits);
    if (!masked || record.offset == last_offset_) count_hits();
    if (!masked) {
      const Error& error = masked.error();
      if (error.fault == Fault::Unavailable) return FetchVerdict::retry(error.message);
      return FetchVerdict::fail(error.message + " (on_error: hide leaves such records out)");
    }
    if (!masked->changed) return FetchVerdict::keep();
    if (masked->headers == nullptr) return FetchVerdict::replace(masked->key, masked->value);
    headers_.clear();
    for (const auto& [name, value] : *masked->headers) headers_.push_back({name, value});
    return FetchVerdict::replace(masked->key, masked->value, headers_);
  }

 private:
  /// Adds to the masks' counts. All threads share those, so this is done only once for a batch.
  void count_hits() { masking_->count(std::exchange(hits_, {})); }

  std::shared_ptr<const mask::Masking> masking_;
  mask::RecordMasker masker_;
  mask::HitCounts hits_;
  std::int64_t last_offset_ = -1;
  std::vector<Header> headers_;
};

Result<RecordRule::Options> read_options(const Setting& settings) {
  SLUICE_TRY(settings.expect_keys({"on_error"}));
  const Setting* const on_error = settings.find("on_error");
  if (on_error == nullptr) return RecordRule::Options();
  if (on_error->scalar != "fail" && on_error->scalar != "hide")
    return on_error->refuse("has to be fail or hide");
  return RecordRule::Options{.hide_failures = on_error->scalar == "hide"};
}

/// Null if no mask applies to the topic.
RuleCache::Rule rule_for(const std::string& topic, const PolicySetup& setup,
                         RecordRule::Options options) {
  std::vector<mask::MaskPtr> masks;
  std::ranges::copy_if(setup.masks, std::back_inserter(masks), [&](const mask::MaskPtr& mask) {
    return mask->applies_to(setup.access->place().cluster, topic);
  });
  if (masks.empty()) return nullptr;
  const auto create = [masks, topic, schemas = setup.schemas, catalog = setup.catalog] {
    // Only a request's own choice of serde can be refused, and there is none.
    serde::Serdes own{catalog.own(topic, serde::Side::Key).value(),
                      catalog.own(topic, serde::Side::Value).value()};
    return std::make_unique<MaskFilter>(std::make_shared<mask::Masking>(masks, std::move(own)),
                                        schemas);
  };
  return std::make_shared<const RecordRule>(create, options);
}

}  // namespace

Result<ChooseRule> make_mask(const Setting& settings, const PolicySetup& setup) {
  const RecordRule::Options options = SLUICE_TRY(read_options(settings));
  auto rules = std::make_shared<RuleCache>(
      [setup, options](const std::string& topic) { return rule_for(topic, setup, options); });
  return [rules, access = setup.access](const std::string& topic, const Context& context) {
    const bool unmasked =
        access->of(context.principal())
            .rights.allows(access::Permission::ReadUnmasked, access->place(), topic);
    return unmasked ? nullptr : rules->of(topic);
  };
}

}  // namespace sluice::proxy
