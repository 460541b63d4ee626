#include "app/config/path_check.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/core/strings.h"

namespace sluice::config {
namespace {

constexpr std::size_t topics_in_a_round = 25;
constexpr std::string_view left_for_later = "only `sluice config check` reads records for `*`";
constexpr std::string_view out_of_time = "time ran out";

TopicMatch match_of(const mask::Mask& mask, const std::string& topic) {
  TopicMatch match = TopicMatch::Everything;
  for (const std::string& glob : mask.topics) {
    if (glob == topic && !is_glob(glob)) return TopicMatch::Name;
    if (!takes_everything(glob) && (glob == topic || glob_matches(glob, topic)))
      match = TopicMatch::Glob;
  }
  return match;
}

/// Gathers the evidence on every mask path in two stages: schemas, and then records.
class PathChecker {
 public:
  PathChecker(std::span<const mask::MaskPtr> masks, const std::string& cluster,
              ClusterSchemas& schemas, CheckBudget budget)
      : masks_(masks), cluster_(cluster), schemas_(schemas), budget_(budget) {}

  std::vector<PathCheck> run() && {
    for (const mask::MaskPtr& mask : masks_) {
      for (const serde::Side side : {serde::Side::Key, serde::Side::Value}) {
        const auto& paths = mask->part(side).paths;
        if (paths.empty()) continue;
        const std::vector<PathEvidence> topics = topics_of(*mask, side);
        for (const auto& path : paths) checks_.push_back({mask.get(), side, &path, topics});
      }
    }
    begin_stage();
    for (const TopicMatch match : {TopicMatch::Name, TopicMatch::Glob, TopicMatch::Everything}) {
      for (PathCheck& check : checks_) read_schemas(check, match);
    }
    begin_stage();
    read_records();
    return std::move(checks_);
  }

 private:
  using Hiding = std::vector<const mask::FieldPath*>;
  struct Want {
    const PathCheck* check;
    PathEvidence* evidence;
  };
  using Wants = std::map<std::string, std::vector<Want>>;

  void begin_stage() { stage_end_ = Deadline::clock::now() + budget_.stage; }
  [[nodiscard]] bool is_late() const { return Deadline::clock::now() >= stage_end_; }

  [[nodiscard]] bool exists(const std::string& topic) const {
    return schemas_.topics() && schemas_.topics()->contains(topic);
  }

  /// The mask's topics: those that exist, that it names, or that have a schema but do not exist
  /// yet.
  std::vector<PathEvidence> topics_of(const mask::Mask& mask, serde::Side side) {
    std::set<std::string> names(mask.topics.begin(), mask.topics.end());
    for (std::string& name : schemas_.foreseen_topics(side)) names.insert(std::move(name));
    if (schemas_.topics()) {
      for (const auto& entry : *schemas_.topics()) names.insert(entry.first);
    }
    std::vector<PathEvidence> topics;
    for (const std::string& name : names) {
      if (!mask.applies_to(cluster_, name)) continue;
      const TopicMatch match = match_of(mask, name);
      if (match != TopicMatch::Name && !exists(name)) {
        const ClusterSchemas::Sources sources = schemas_.sources(name, side, /*unlisted=*/false);
        if (!sources.file && sources.subjects.empty()) continue;
      }
      topics.push_back({.topic = name, .match = match});
    }
    std::ranges::stable_sort(topics, {}, &PathEvidence::match);
    return topics;
  }

  /// The paths of all masks on that side of the topic. Nothing when one hides it whole, or all but
  /// what it lists, so that no field is in the clear by mistake.
  [[nodiscard]] std::optional<Hiding> hiding_in(const std::string& topic, serde::Side side) const {
    Hiding hiding;
    for (const mask::MaskPtr& mask : masks_) {
      const mask::Mask::Part& part = mask->part(side);
      if (!part.any() || !mask->applies_to(cluster_, topic)) continue;
      if (part.paths.empty()) return std::nullopt;
      for (const auto& path : part.paths) hiding.push_back(&path);
    }
    return hiding;
  }

  static PathObservation observe(const mask::FieldPath& path, const schema::Shape& shape,
                                 const std::optional<Hiding>& hiding) {
    return {fit_of(path, shape),
            hiding ? near_fields(path, shape, *hiding) : std::vector<NearField>()};
  }

  void weigh(const PathCheck& check, PathEvidence& evidence, const Result<schema::Shape>& schema) {
    if (!schema) {
      evidence.schema_gap = schema.error().message;
      return;
    }
    const auto hiding = hiding_in(evidence.topic, check.side);
    const auto [entry, is_new] = observations_.try_emplace({check.path, &*schema, hiding});
    if (is_new) entry->second = observe(*check.path, *schema, hiding);
    evidence.add_schema(entry->second);
  }

  void read_schemas(PathCheck& check, TopicMatch match) {
    const bool is_optional = match == TopicMatch::Everything && !budget_.covers_everything;
    bool is_found = std::ranges::any_of(check.topics, &PathEvidence::is_found);
    for (PathEvidence& evidence : check.topics) {
      if (evidence.match != match || (is_optional && is_found)) continue;
      const auto sources = schemas_.sources(evidence.topic, check.side, match == TopicMatch::Name);
      evidence.schema_gap = sources.gap;
      if (sources.file) weigh(check, evidence, schemas_.file(*sources.file, check.side));
      for (const std::string& subject : sources.subjects) read_subject(check, evidence, subject);
      is_found = is_found || evidence.is_found();
    }
  }

  /// Records that were written with an older version are still there to be masked.
  void read_subject(const PathCheck& check, PathEvidence& evidence, const std::string& subject) {
    const auto goes_on = [&] {
      if (!is_late() || (evidence.match == TopicMatch::Name && !evidence.is_found())) return true;
      evidence.schema_gap = out_of_time;
      return false;
    };
    if (!goes_on()) return;
    weigh(check, evidence, schemas_.subject(subject, std::nullopt));
    const auto& versions = schemas_.older_versions(subject);
    if (!versions) evidence.schema_gap = versions.error().message;
    for (const std::int32_t version : versions.value_or(std::vector<std::int32_t>())) {
      if (goes_on()) weigh(check, evidence, schemas_.subject(subject, version));
    }
  }

  void read_records() {
    Wants wants;
    std::set<std::pair<TopicMatch, std::string>> order;
    for (PathCheck& check : checks_) {
      const bool takes_all = budget_.covers_everything || depends_on_records(check);
      for (PathEvidence& evidence : check.topics) {
        if (evidence.is_found()) continue;
        if (evidence.match == TopicMatch::Everything && !takes_all) {
          evidence.sample_gap = left_for_later;
        } else if (!exists(evidence.topic)) {
          evidence.sample_gap =
              schemas_.topics() ? "the topic does not exist" : "no records were read";
        } else {
          wants[evidence.topic].push_back({&check, &evidence});
          order.emplace(evidence.match, evidence.topic);
        }
      }
    }
    Wants round;
    for (const auto& [match, topic] : order) {
      auto entry = wants.extract(topic);
      if (!entry) continue;
      if (match != TopicMatch::Name && is_late()) {
        for (const Want& want : entry.mapped()) want.evidence->sample_gap = out_of_time;
        continue;
      }
      round.insert(std::move(entry));
      if (round.size() == topics_in_a_round) read_round(std::exchange(round, {}));
    }
    if (!round.empty()) read_round(round);
  }

  /// Whether the schemas alone would refuse a path that some record may yet have.
  static bool depends_on_records(const PathCheck& check) {
    return std::ranges::none_of(check.topics, &PathEvidence::is_found) &&
           std::ranges::contains(findings_on_path(check.topics, std::nullopt),
                                 Finding::Level::Error, &Finding::level);
  }

  void read_round(const Wants& round) {
    std::vector<client::Topic> topics;
    for (const auto& entry : round) topics.push_back(schemas_.topics()->at(entry.first));
    const auto samples = schemas_.samples(std::move(topics));
    const TopicSample none{.gap = samples ? "" : samples.error().message};
    std::size_t place = 0;
    for (const auto& [topic, wants] : round) {
      const TopicSample& sample = samples ? (*samples)[place++] : none;
      for (const auto& [check, evidence] : wants) {
        evidence->sample_gap = sample.gap;
        const auto hiding = hiding_in(topic, check->side);
        for (const schema::Shape& shape : sample.of(check->side)) {
          evidence->add_document(observe(*check->path, shape, hiding));
        }
      }
    }
  }

  std::span<const mask::MaskPtr> masks_;
  const std::string& cluster_;
  ClusterSchemas& schemas_;
  CheckBudget budget_;
  Deadline stage_end_;
  std::vector<PathCheck> checks_;
  /// A cache, as thousands of topics may share a schema.
  std::map<std::tuple<const mask::FieldPath*, const schema::Shape*, std::optional<Hiding>>,
           PathObservation>
      observations_;
};

}  // namespace

bool takes_everything(const std::string& glob) {
  return glob.find_first_not_of('*') == std::string::npos;
}

std::vector<PathCheck> check_paths(std::span<const mask::MaskPtr> masks, const std::string& cluster,
                                   ClusterSchemas& schemas, CheckBudget budget) {
  return PathChecker(masks, cluster, schemas, budget).run();
}

}  // namespace sluice::config
