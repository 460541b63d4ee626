#include "app/config/path_check.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/core/strings.h"

namespace sluice::config {
namespace {

constexpr std::size_t topics_in_a_round = 25;
constexpr std::string_view left_for_later = "only `sluice config check` reads records for `*`";
constexpr std::string_view out_of_time = "time ran out";

TopicMatch claim_on(const mask::Mask& mask, const std::string& topic) {
  TopicMatch claim = TopicMatch::Everything;
  for (const std::string& glob : mask.topics) {
    if (glob == topic && !is_glob(glob)) return TopicMatch::Name;
    if (!takes_everything(glob) && (glob == topic || glob_matches(glob, topic)))
      claim = TopicMatch::Glob;
  }
  return claim;
}

class Inquirer {
 public:
  Inquirer(std::span<const mask::MaskPtr> masks, const std::string& cluster, ClusterSchemas& survey,
           CheckBudget effort)
      : masks_(masks), cluster_(cluster), survey_(survey), effort_(effort) {}

  std::vector<PathCheck> run() && {
    for (const mask::MaskPtr& mask : masks_) {
      for (const serde::Side side : {serde::Side::Key, serde::Side::Value}) {
        const auto& paths = mask->part(side).paths;
        if (paths.empty()) continue;
        const std::vector<PathEvidence> topics = topics_of(*mask, side);
        for (const auto& path : paths) inquiries_.push_back({mask.get(), side, &path, topics});
      }
    }
    begin_stage();
    for (const TopicMatch claim : {TopicMatch::Name, TopicMatch::Glob, TopicMatch::Everything}) {
      for (PathCheck& inquiry : inquiries_) read_schemas(inquiry, claim);
    }
    begin_stage();
    read_records();
    return std::move(inquiries_);
  }

 private:
  using Hiding = std::vector<const mask::FieldPath*>;
  struct Want {
    const PathCheck* inquiry;
    PathEvidence* evidence;
  };
  using Wants = std::map<std::string, std::vector<Want>>;

  void begin_stage() { stage_end_ = Deadline::clock::now() + effort_.stage; }
  [[nodiscard]] bool is_late() const { return Deadline::clock::now() >= stage_end_; }

  [[nodiscard]] bool exists(const std::string& topic) const {
    return survey_.topics() && survey_.topics()->contains(topic);
  }

  /// Those that exist, that it names, or that have a schema waiting for them.
  std::vector<PathEvidence> topics_of(const mask::Mask& mask, serde::Side side) {
    std::set<std::string> names(mask.topics.begin(), mask.topics.end());
    for (std::string& name : survey_.foreseen_topics(side)) names.insert(std::move(name));
    if (survey_.topics()) {
      for (const auto& entry : *survey_.topics()) names.insert(entry.first);
    }
    std::vector<PathEvidence> topics;
    for (const std::string& name : names) {
      if (!mask.applies_to(cluster_, name)) continue;
      const TopicMatch claim = claim_on(mask, name);
      if (claim != TopicMatch::Name && !exists(name)) {
        const ClusterSchemas::Sources sources = survey_.sources(name, side, /*unlisted=*/false);
        if (!sources.file && sources.subjects.empty()) continue;
      }
      topics.push_back({.topic = name, .claim = claim});
    }
    std::ranges::stable_sort(topics, {}, &PathEvidence::claim);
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

  static PathObservation sight(const mask::FieldPath& path, const schema::Shape& shape,
                               const std::optional<Hiding>& hiding) {
    return {fit_of(path, shape),
            hiding ? near_fields(path, shape, *hiding) : std::vector<NearField>()};
  }

  void weigh(const PathCheck& inquiry, PathEvidence& evidence,
             const Result<schema::Shape>& schema) {
    if (!schema) {
      evidence.schema_gap = schema.error().message;
      return;
    }
    const auto hiding = hiding_in(evidence.topic, inquiry.side);
    const auto [entry, is_new] = sightings_.try_emplace({inquiry.path, &*schema, hiding});
    if (is_new) entry->second = sight(*inquiry.path, *schema, hiding);
    evidence.add_schema(entry->second);
  }

  void read_schemas(PathCheck& inquiry, TopicMatch claim) {
    const bool is_optional = claim == TopicMatch::Everything && !effort_.covers_everything;
    bool is_found = std::ranges::any_of(inquiry.topics, &PathEvidence::is_found);
    for (PathEvidence& evidence : inquiry.topics) {
      if (evidence.claim != claim || (is_optional && is_found)) continue;
      const auto sources = survey_.sources(evidence.topic, inquiry.side, claim == TopicMatch::Name);
      evidence.schema_gap = sources.gap;
      if (sources.file) weigh(inquiry, evidence, survey_.file(*sources.file, inquiry.side));
      for (const std::string& subject : sources.subjects) read_subject(inquiry, evidence, subject);
      is_found = is_found || evidence.is_found();
    }
  }

  /// Records that were written with an older version are still there to be masked.
  void read_subject(const PathCheck& inquiry, PathEvidence& evidence, const std::string& subject) {
    const auto goes_on = [&] {
      if (!is_late() || (evidence.claim == TopicMatch::Name && !evidence.is_found())) return true;
      evidence.schema_gap = out_of_time;
      return false;
    };
    if (!goes_on()) return;
    weigh(inquiry, evidence, survey_.subject(subject, std::nullopt));
    const auto& versions = survey_.older_versions(subject);
    if (!versions) evidence.schema_gap = versions.error().message;
    for (const std::int32_t version : versions.value_or(std::vector<std::int32_t>())) {
      if (goes_on()) weigh(inquiry, evidence, survey_.subject(subject, version));
    }
  }

  void read_records() {
    Wants wants;
    std::set<std::pair<TopicMatch, std::string>> order;
    for (PathCheck& inquiry : inquiries_) {
      const bool takes_all = effort_.covers_everything || hangs_on_records(inquiry);
      for (PathEvidence& evidence : inquiry.topics) {
        if (evidence.is_found()) continue;
        if (evidence.claim == TopicMatch::Everything && !takes_all) {
          evidence.sample_gap = left_for_later;
        } else if (!exists(evidence.topic)) {
          evidence.sample_gap =
              survey_.topics() ? "the topic does not exist" : "no records were read";
        } else {
          wants[evidence.topic].push_back({&inquiry, &evidence});
          order.emplace(evidence.claim, evidence.topic);
        }
      }
    }
    Wants round;
    for (const auto& [claim, topic] : order) {
      auto entry = wants.extract(topic);
      if (!entry) continue;
      if (claim != TopicMatch::Name && is_late()) {
        for (const Want& want : entry.mapped()) want.evidence->sample_gap = out_of_time;
        continue;
      }
      round.insert(std::move(entry));
      if (round.size() == topics_in_a_round) read_round(std::exchange(round, {}));
    }
    if (!round.empty()) read_round(round);
  }

  /// Whether the schemas alone would refuse a path that some record may yet have.
  static bool hangs_on_records(const PathCheck& inquiry) {
    return std::ranges::none_of(inquiry.topics, &PathEvidence::is_found) &&
           std::ranges::contains(judge_path(inquiry.topics, std::nullopt), Finding::Level::Error,
                                 &Finding::level);
  }

  void read_round(const Wants& round) {
    std::vector<client::Topic> topics;
    for (const auto& entry : round) topics.push_back(survey_.topics()->at(entry.first));
    const auto samples = survey_.samples(std::move(topics));
    const TopicSample none{.gap = samples ? "" : samples.error().message};
    std::size_t place = 0;
    for (const auto& [topic, wants] : round) {
      const TopicSample& sample = samples ? (*samples)[place++] : none;
      for (const auto& [inquiry, evidence] : wants) {
        evidence->sample_gap = sample.gap;
        const auto hiding = hiding_in(topic, inquiry->side);
        for (const schema::Shape& shape : sample.of(inquiry->side)) {
          evidence->add_document(sight(*inquiry->path, shape, hiding));
        }
      }
    }
  }

  std::span<const mask::MaskPtr> masks_;
  const std::string& cluster_;
  ClusterSchemas& survey_;
  CheckBudget effort_;
  Deadline stage_end_;
  std::vector<PathCheck> inquiries_;
  /// Thousands of topics may share a schema.
  std::map<std::tuple<const mask::FieldPath*, const schema::Shape*, std::optional<Hiding>>,
           PathObservation>
      sightings_;
};

}  // namespace

bool takes_everything(const std::string& glob) {
  return glob.find_first_not_of('*') == std::string::npos;
}

std::vector<PathCheck> inquire(std::span<const mask::MaskPtr> masks, const std::string& cluster,
                               ClusterSchemas& survey, CheckBudget effort) {
  return Inquirer(masks, cluster, survey, effort).run();
}

}  // namespace sluice::config
