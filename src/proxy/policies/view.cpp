#include <algorithm>

#include "base/core/strings.h"
#include "engine/query/options.h"
#include "engine/script/script.h"
#include "proxy/policies/entry.h"
#include "proxy/policies/policies.h"
#include "proxy/policies/rule_cache.h"
#include "proxy/policies/view_filter.h"

namespace sluice::proxy {
namespace {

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
  SLUICE_TRY(settings.expect_keys({"topics", "contains", "regex", "jsonpath", "script", "anywhere",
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
    return std::make_shared<RecordRule>([view, topic] { return view_filter(view, topic); },
                                        options);
  });
  return [rules, exempt, access = setup.access](const std::string& topic,
                                                const Context& context) -> RuleCache::Rule {
    const auto& held = access->of(context.principal()).roles;
    return std::ranges::find_first_of(held, exempt) == held.end() ? rules->of(topic) : nullptr;
  };
}

}  // namespace sluice::proxy
