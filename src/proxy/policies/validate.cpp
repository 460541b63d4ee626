#include <chrono>
#include <filesystem>

#include "proxy/policies/entry.h"
#include "proxy/policies/policies.h"
#include "proxy/policies/rule_cache.h"
#include "proxy/policies/validate_filter.h"

namespace sluice::proxy {
namespace {

/// What the `key` or `value` setting asks for on each topic. It does not block.
using RequirementOf = std::function<Requirement(const std::string& topic)>;

/// The subject of a topic's keys or values: that of the first serde rule that makes a choice for
/// them, or else TOPIC-key or TOPIC-value.
std::string subject_of(const std::string& topic, serde::Side side,
                       const std::vector<serde::Rule>& rules) {
  std::string own = topic + (side == serde::Side::Key ? "-key" : "-value");
  for (const serde::Rule& rule : rules) {
    const serde::SerdeChoice& choice = side == serde::Side::Key ? rule.key : rule.value;
    if ((choice.serde || choice.schema || choice.subject) && TopicGlobs{rule.topics}.cover(topic))
      return choice.subject.value_or(own);
  }
  return own;
}

Result<RequiredFormat> read_schema_file(const Setting& setting,
                                        const std::filesystem::path& directory) {
  SLUICE_TRY(setting.expect_keys({"schema", "proto_path"}));
  const Setting* const schema = SLUICE_TRY(setting.need("schema"));
  std::vector<std::string> folders;
  if (const Setting* proto_path = setting.find("proto_path")) {
    for (const std::string& folder : SLUICE_TRY(texts_of(*proto_path)))
      folders.push_back(directory / folder);
  }
  const std::string file = directory / SLUICE_TRY(text_of(*schema));
  return file_format(file, folders).transform_error([&](const Error& error) {
    return error.within(schema->origin + ": schema");
  });
}

Result<RequirementOf> read_requirement(const Setting* setting, serde::Side side,
                                       const PolicySetup& setup,
                                       const std::shared_ptr<RegistryGate>& gate,
                                       RecordRule::Options options) {
  RequiredFormat format;
  if (setting != nullptr && setting->scalar == "registry") {
    if (!setup.registry) return setting->refuse("is registry, and the listener's cluster has none");
    // Batches that wait their turn at the registry would slow down the producers being observed.
    const std::chrono::seconds reuse_answers_for{options.observe ? 1 : 0};
    return [side, gate, reuse_answers_for, registry = setup.registry, cache = setup.subjects,
            rules = setup.serdes](const std::string& topic) {
      return Requirement{.subject = std::make_shared<SubjectSchemas>(subject_of(topic, side, rules),
                                                                     registry, gate, cache),
                         .reuse_answers_for = reuse_answers_for};
    };
  }
  if (setting != nullptr) {
    const bool has_file = setting->kind == Setting::Kind::Map;
    if (!has_file && setting->scalar != "json")
      return setting->refuse("must be json, registry or {schema: FILE}");
    format = has_file ? SLUICE_TRY(read_schema_file(*setting, setup.directory)) : json_format();
  }
  return [format](const std::string& /*topic*/) { return Requirement{.format = format}; };
}

}  // namespace

Result<ChooseRule> make_validate(const Setting& settings, const PolicySetup& setup) {
  SLUICE_TRY(settings.expect_keys({"topics", "key", "value", "mode"}));
  const TopicGlobs topics = SLUICE_TRY(TopicGlobs::of(settings));
  if (settings.find("key") == nullptr && settings.find("value") == nullptr) {
    return fail(Fault::Invalid, "{}: validate needs key, value or both", settings.origin);
  }
  const RecordRule::Options options{
      .observe = SLUICE_TRY(chooses(settings, "mode", "enforce", "observe"))};
  const auto gate = std::make_shared<RegistryGate>();
  const RequirementOf of_key =
      SLUICE_TRY(read_requirement(settings.find("key"), serde::Side::Key, setup, gate, options));
  const RequirementOf of_value = SLUICE_TRY(
      read_requirement(settings.find("value"), serde::Side::Value, setup, gate, options));

  const auto rules = std::make_shared<RuleCache>([=](const std::string& topic) -> RuleCache::Rule {
    if (!topics.cover(topic)) return nullptr;
    return std::make_shared<RecordRule>(
        [key = of_key(topic), value = of_value(topic)] { return validate_filter(key, value); },
        options);
  });
  return [rules](const std::string& topic, const Context& /*context*/) { return rules->of(topic); };
}

}  // namespace sluice::proxy
