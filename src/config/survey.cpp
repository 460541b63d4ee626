#include "config/survey.h"

#include <algorithm>

#include "base/strings.h"
#include "client/rdkafka/admin.h"
#include "registry/subject.h"
#include "serde/registry_schemas.h"
#include "serde/registry_serde.h"

namespace sluice::config {
namespace {

using Names = Result<std::vector<std::string>>;
using serde::Side;

Names topic_names(const server::Cluster& cluster) {
  constexpr std::chrono::seconds wait{5};
  auto admin = SLUICE_TRY(client::rdkafka::Admin::open(cluster.connection));
  return admin.topic_names(wait);
}

const serde::Choice& choice_of(const serde::Rule& rule, Side side) {
  return side == Side::Key ? rule.key : rule.value;
}

std::string suffix_of(Side side) { return side == Side::Key ? "-key" : "-value"; }

}  // namespace

Survey::Survey(const server::Cluster& cluster, const std::vector<serde::Rule>& rules,
               Network network)
    : cluster_(cluster), rules_(rules) {
  const Names skipped = fail(Fault::Cancelled, "--offline was given");
  topics_ = network == Network::Use ? topic_names(cluster) : skipped;
  if (cluster.registry)
    subjects_ = network == Network::Use ? cluster.registry->subjects() : skipped;
}

/// Whether the topic has any.
bool Survey::add_sources(const std::string& topic, Side side, Sources& sources) const {
  const auto fits = [&](const auto& glob) { return glob == topic || glob_matches(glob, topic); };
  const auto rule = std::ranges::find_if(rules_, [&](const serde::Rule& each) {
    const serde::Choice& choice = choice_of(each, side);
    return (choice.serde || choice.schema || choice.subject) &&
           std::ranges::any_of(each.topics, fits);
  });
  const serde::Choice choice = rule != rules_.end() ? choice_of(*rule, side) : serde::Choice();
  if (choice.schema) {
    sources.files.insert(static_cast<std::size_t>(rule - rules_.begin()));
    return true;
  }
  if (!subjects_ || (choice.serde && *choice.serde != serde::registry_name)) return false;
  bool found = false;
  for (const std::string& subject : {topic + suffix_of(side), choice.subject.value_or("")}) {
    if (!std::ranges::binary_search(*subjects_, subject)) continue;
    sources.subjects.insert(subject);
    found = true;
  }
  return found;
}

Survey::Sources Survey::sources(const policy::Mask& mask, Side side) const {
  // A glob stands in for the topics that it will match, where another glob takes it whole.
  std::vector<std::string> possible = mask.topics;
  for (const serde::Rule& rule : rules_) {
    possible.insert(possible.end(), rule.topics.begin(), rule.topics.end());
  }
  const std::string suffix = suffix_of(side);
  for (const std::string& subject : subjects_.value_or(std::vector<std::string>())) {
    if (subject.ends_with(suffix))
      possible.push_back(subject.substr(0, subject.size() - suffix.size()));
  }
  Sources sources;
  for (const std::string& topic : possible) {
    if (mask.applies_to(cluster(), topic)) add_sources(topic, side, sources);
  }
  for (const std::string& topic : topics_.value_or(std::vector<std::string>())) {
    if (mask.applies_to(cluster(), topic) && !add_sources(topic, side, sources)) {
      sources.bare.push_back(topic);
    }
  }
  return sources;
}

const Result<codec::Shape>& Survey::file(std::size_t rule, Side side) {
  const auto [entry, is_new] = files_.try_emplace({rule, side});
  if (is_new) {
    entry->second =
        serde::compile_schema_file(rules_[rule], side).transform([](const auto& compiled) {
          return codec::shape_of(*compiled);
        });
  }
  return entry->second;
}

Result<codec::Shape> Survey::fetch(const std::string& name, std::optional<std::int32_t> version) {
  if (outage_) return fail(*outage_);
  const auto schema = cluster_.registry->by_subject(name, version);
  if (!schema && schema.error().fault == Fault::Unavailable) outage_ = schema.error();
  if (!schema) return fail(schema.error());
  if (!*schema) return registry::no_such_subject(name);
  return codec::shape_of(*SLUICE_TRY(serde::compile(*cluster_.registry, **schema, name)));
}

const Result<codec::Shape>& Survey::subject(const std::string& name,
                                            std::optional<std::int32_t> version) {
  const auto [entry, is_new] = versions_.try_emplace({name, version});
  if (is_new) {
    entry->second = fetch(name, version).transform_error([&](const Error& error) {
      return error.within("subject " + name);
    });
  }
  return entry->second;
}

Result<std::vector<std::int32_t>> Survey::older_versions(const std::string& subject) {
  if (outage_) return fail(*outage_);
  auto versions = SLUICE_TRY(cluster_.registry->versions(subject));
  if (!versions.empty()) versions.pop_back();
  std::ranges::reverse(versions);
  return versions;
}

}  // namespace sluice::config
