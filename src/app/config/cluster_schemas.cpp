#include "app/config/cluster_schemas.h"

#include <algorithm>

#include "base/core/strings.h"
#include "formats/registry/subject.h"
#include "formats/serde/registry_schemas.h"
#include "formats/serde/registry_serde.h"
#include "kafka/connect/open.h"

namespace sluice::config {
namespace {

using serde::Side;

struct TopicsAnswer {
  std::shared_ptr<client::Source> source;
  std::map<std::string, client::Topic> topics;
};

Result<TopicsAnswer> ask_for_topics(const client::ConnectionSettings& connection,
                                    std::chrono::milliseconds wait) {
  TopicsAnswer answer{SLUICE_TRY(client::open_source(connection))};
  auto topics = answer.source->topics({}, wait);
  if (!topics && topics.error().fault == Fault::Unsupported) {
    if (SLUICE_TRY(answer.source->fall_back())) topics = answer.source->topics({}, wait);
  }
  if (!topics) return fail(topics.error());
  for (const client::Topic& topic : *topics) answer.topics[topic.name] = topic;
  return answer;
}

std::unexpected<Error> too_late(std::string_view who) {
  return fail(Fault::Unavailable, "the {} did not answer in time", who);
}

const serde::SerdeChoice& choice_of(const serde::Rule& rule, Side side) {
  return side == Side::Key ? rule.key : rule.value;
}

std::string suffix_of(Side side) { return side == Side::Key ? "-key" : "-value"; }

}  // namespace

Deadline ClusterSchemas::next_deadline() const {
  return std::min<Deadline>(Deadline::clock::now() + options_.patience, options_.deadline);
}

template <typename Question>
auto ClusterSchemas::ask_registry(const Question& question) {
  using Answer = std::invoke_result_t<Question, const registry::RegistryClient&>;
  if (registry_outage_) return Answer(fail(*registry_outage_));
  BackgroundCall<Answer> call(
      [registry = cluster_.registry, question] { return question(*registry); });
  Answer answer = call.answer_by(next_deadline()).value_or(Answer(too_late("registry")));
  if (!answer && answer.error().fault == Fault::Unavailable) registry_outage_ = answer.error();
  return answer;
}

ClusterSchemas::ClusterSchemas(const server::ServedCluster& cluster,
                               const std::vector<serde::Rule>& rules, Options options)
    : cluster_(cluster), rules_(rules), options_(std::move(options)) {
  const Deadline deadline = next_deadline();
  std::optional<BackgroundCall<Result<TopicsAnswer>>> listing;
  if (options_.skips_broker) {
    topics_ = fail(Fault::Cancelled, "{}", *options_.skips_broker);
  } else {
    // The call times out before the wait for it does, so that its error can name the cause.
    listing.emplace([connection = cluster.connection, wait = options_.patience * 2 / 3] {
      return ask_for_topics(connection, wait);
    });
  }
  if (cluster.registry && options_.skips_registry) {
    subjects_ = fail(Fault::Cancelled, "{}", *options_.skips_registry);
  } else if (cluster.registry) {
    subjects_ =
        ask_registry([](const registry::RegistryClient& asked) { return asked.subjects(); });
  }
  if (!listing) return;
  topics_ = listing->answer_by(deadline)
                .value_or(Result<TopicsAnswer>(too_late("broker")))
                .transform([&](TopicsAnswer answer) {
                  source_ = std::move(answer.source);
                  return std::move(answer.topics);
                });
}

std::vector<std::string> ClusterSchemas::foreseen_topics(Side side) const {
  std::vector<std::string> names;
  for (const serde::Rule& rule : rules_) {
    names.insert(names.end(), rule.topics.begin(), rule.topics.end());
  }
  if (!subjects_) return names;
  const std::string suffix = suffix_of(side);
  for (const std::string& subject : *subjects_) {
    if (subject.ends_with(suffix))
      names.push_back(subject.substr(0, subject.size() - suffix.size()));
  }
  return names;
}

ClusterSchemas::Sources ClusterSchemas::sources(const std::string& topic, Side side,
                                                bool unlisted) {
  const auto fits = [&](const auto& glob) { return glob == topic || glob_matches(glob, topic); };
  const auto rule = std::ranges::find_if(rules_, [&](const serde::Rule& each) {
    const serde::SerdeChoice& choice = choice_of(each, side);
    return (choice.serde || choice.schema || choice.subject) &&
           std::ranges::any_of(each.topics, fits);
  });
  const serde::SerdeChoice choice =
      rule != rules_.end() ? choice_of(*rule, side) : serde::SerdeChoice();
  if (choice.schema) return {.file = static_cast<std::size_t>(rule - rules_.begin())};
  if (!cluster_.registry || (choice.serde && *choice.serde != serde::registry_name)) return {};
  if (!subjects_) return {.gap = "the subjects are not known"};
  std::vector<std::string> names{topic + suffix_of(side)};
  if (choice.subject) names.push_back(*choice.subject);
  std::erase_if(names, [&](const std::string& name) {
    if (std::ranges::binary_search(*subjects_, name)) return false;
    if (!unlisted) return true;
    const auto& latest = subject(name, std::nullopt);
    return !latest && latest.error().fault == Fault::NotFound;
  });
  return {.subjects = std::move(names)};
}

const Result<schema::Shape>& ClusterSchemas::file(std::size_t rule, Side side) {
  const auto [entry, is_new] = files_.try_emplace({rule, side});
  if (is_new) {
    entry->second =
        serde::compile_schema_file(rules_[rule], side).transform([](const auto& compiled) {
          return schema::shape_of(*compiled);
        });
  }
  return entry->second;
}

const Result<schema::Shape>& ClusterSchemas::subject(const std::string& name,
                                                     std::optional<std::int32_t> version) {
  const auto [entry, is_new] = versions_.try_emplace({name, version});
  if (!is_new) return entry->second;
  entry->second =
      ask_registry([name, version](const registry::RegistryClient& asked) -> Result<schema::Shape> {
        const auto schema = SLUICE_TRY(asked.by_subject(name, version));
        if (!schema) return registry::no_such_subject(name);
        const auto compiled = serde::compile(asked, *schema, name);
        if (!compiled) return fail(compiled.error().within("subject " + name));
        return schema::shape_of(**compiled);
      });
  return entry->second;
}

const Result<std::vector<std::int32_t>>& ClusterSchemas::older_versions(
    const std::string& subject) {
  const auto [entry, is_new] = histories_.try_emplace(subject);
  auto& versions = entry->second;
  if (!is_new) return versions;
  versions = ask_registry(
      [subject](const registry::RegistryClient& asked) { return asked.versions(subject); });
  if (versions && !versions->empty()) {
    versions->pop_back();
    std::ranges::reverse(*versions);
  }
  return versions;
}

Result<std::vector<TopicSample>> ClusterSchemas::samples(std::vector<client::Topic> topics) {
  if (broker_outage_) return fail(*broker_outage_);
  const Deadline deadline = next_deadline();
  // The sampling stops early enough to hand over what it has.
  const SampleRequest request{std::move(topics), deadline - options_.patience / 10,
                              subjects_.has_value() && !registry_outage_};
  BackgroundCall<Result<std::vector<TopicSample>>> call(
      [source = source_, catalog = cluster_.catalog, request] {
        return read_samples(*source, catalog, request);
      });
  if (auto samples = call.answer_by(deadline)) return *std::move(samples);
  // The background call is still using the source.
  broker_outage_ = too_late("broker").error();
  return fail(*broker_outage_);
}

}  // namespace sluice::config
