// Keeps a listener's clients to the records whose `tenant` header has one value.

#include <sluice/proxy/plugin.h>
#include <sluice/proxy/record_filter.h>

#include <algorithm>

namespace {

using namespace sluice;
using namespace sluice::proxy;

class Tenant final : public RecordFilter {
 public:
  explicit Tenant(std::string name) : name_(std::move(name)) {}

  FetchVerdict on_fetch(const Record& record) override {
    return is_ours(record) ? FetchVerdict::keep() : FetchVerdict::hide();
  }

  ProduceVerdict on_produce(const Record& record) override {
    if (is_ours(record)) return ProduceVerdict::accept();
    return ProduceVerdict::reject("it needs the header tenant=" + name_);
  }

 private:
  [[nodiscard]] bool is_ours(const Record& record) const {
    return std::ranges::contains(record.headers(), Header{"tenant", name_});
  }

  std::string name_;
};

Result<ChooseRule> choose(const Setting& settings) {
  SLUICE_TRY(settings.expect_keys({"tenant"}));
  const std::string name = SLUICE_TRY(settings.need("tenant"))->scalar;
  auto rule = std::make_shared<RecordRule>([name] { return std::make_unique<Tenant>(name); },
                                           RecordRule::Options{.hides = true});
  return [rule](const std::string& /*topic*/, const Context& /*context*/) { return rule; };
}

}  // namespace

SLUICE_PLUGIN(registry) {
  using Made = Result<std::unique_ptr<FilterFactory>>;
  registry.add("tenant_reads", [](const FactorySetup& setup) -> Made {
    return fetch_record_factory(setup, SLUICE_TRY(choose(setup.settings)));
  });
  registry.add("tenant_writes", [](const FactorySetup& setup) -> Made {
    return produce_record_factory(setup, SLUICE_TRY(choose(setup.settings)));
  });
}
