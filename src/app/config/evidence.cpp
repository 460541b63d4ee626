#include "app/config/evidence.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/core/strings.h"
#include "sluice/result.h"

namespace sluice::config {
namespace {

using TopicNames = std::vector<std::string>;

constexpr std::size_t most_topics_named = 3;
constexpr std::size_t most_candidates_reported = 10;

void add_near_fields(PathEvidence& evidence, const PathObservation& observation, bool from_schema) {
  using enum NearField::Likeness;
  for (NearField field : observation.near) {
    if (observation.fit == PathFit::Declared) {
      evidence.neighbours.insert(field.path);
    } else if (field.hidden) {
      evidence.is_hidden_otherwise = evidence.is_hidden_otherwise || field.likeness != Faint;
    } else if (std::ranges::none_of(evidence.candidates,
                                    [&](const PathEvidence::Candidate& candidate) {
                                      return candidate.field.path == field.path;
                                    })) {
      // The schema has a map or a string that may hold the path too, so this field proves little.
      if (observation.fit == PathFit::Open && field.likeness != Misspelt) field.likeness = Faint;
      evidence.candidates.push_back({std::move(field), from_schema});
    }
  }
}

const PathEvidence::Candidate* best_candidate(const PathEvidence& evidence) {
  using enum NearField::Likeness;
  const PathEvidence::Candidate* best = nullptr;
  for (const PathEvidence::Candidate& candidate : evidence.candidates) {
    const NearField::Likeness likeness = candidate.field.likeness;
    if (evidence.neighbours.contains(candidate.field.path)) continue;
    if (likeness == Faint && (evidence.is_found() || evidence.is_hidden_otherwise)) continue;
    if (best == nullptr || likeness > best->field.likeness) best = &candidate;
  }
  return best;
}

bool proves_a_leak(const PathEvidence& evidence, const PathEvidence::Candidate& candidate,
                   bool is_found_anywhere, bool is_starting) {
  using enum NearField::Likeness;
  const NearField::Likeness likeness = candidate.field.likeness;
  // Among all of a cluster's topics, a name that is spelt right may well be near another word.
  if (evidence.match == TopicMatch::Everything && likeness == Misspelt && is_found_anywhere)
    return false;
  // Another path hides the field that this one was meant for, so the candidate may be unrelated.
  if (evidence.is_hidden_otherwise) return false;
  // Records of several kinds may share a topic, but a schema's versions are of one kind.
  if (evidence.is_found() && !(candidate.from_schema && evidence.in_schemas == PathFit::Declared)) {
    return false;
  }
  const bool namesake_counts =
      evidence.match == TopicMatch::Name && (candidate.from_schema || !is_starting);
  return likeness >= (namesake_counts ? Namesake : Moved);
}

/// "topic a", or "topics a, b, c and 9 more".
std::string topic_list(const TopicNames& names) {
  if (names.size() == 1) return "topic " + names.front();
  const auto shown = static_cast<std::ptrdiff_t>(std::min(names.size(), most_topics_named));
  std::string first = "topics " + join({names.begin(), names.begin() + shown}, ", ");
  if (names.size() <= most_topics_named) return first;
  return formatted("{} and {} more", first, names.size() - most_topics_named);
}

/// Groups a path's topics by the finding that they lead to, so that one message names several.
class TopicsByFinding {
 public:
  TopicsByFinding(std::span<const PathEvidence> topics, bool is_starting)
      : is_found_(std::ranges::any_of(topics, &PathEvidence::is_found)), is_starting_(is_starting) {
    for (const PathEvidence& evidence : topics) sort(evidence);
  }

  void report_candidates(std::vector<Finding>& findings) const {
    for (const auto& [kind, topics] : candidates_) {
      const auto& [level, is_in_part, is_spelling, path] = kind;
      if (findings.size() == most_candidates_reported) return;
      const std::string advice =
          is_spelling ? formatted("; did you mean {}?", path)
                      : formatted(
                            ", where {} is in the clear; mask that path too, or narrow the "
                            "mask's topics",
                            path);
      findings.push_back({level, formatted("is not in {}{}{}", is_in_part ? "some records of " : "",
                                           topic_list(topics), advice)});
    }
  }

  void report_missing_and_unchecked(std::vector<Finding>& findings) const {
    if (!lacking_.empty()) {
      findings.push_back({Finding::Level::Warning,
                          formatted("was not found in the schemas or newest records of {}",
                                    topic_list(lacking_))});
    }
    for (const auto& [reason, topics] : unchecked_) {
      if (findings.size() >= 2 * most_candidates_reported) return;
      findings.push_back({Finding::Level::Note,
                          formatted("was not checked in {}: {}", topic_list(topics), reason)});
    }
  }

 private:
  void sort(const PathEvidence& evidence) {
    using enum NearField::Likeness;
    if (const PathEvidence::Candidate* const candidate = best_candidate(evidence)) {
      const auto level = proves_a_leak(evidence, *candidate, is_found_, is_starting_)
                             ? Finding::Level::Error
                             : Finding::Level::Warning;
      const bool is_spelling =
          candidate->field.likeness == Misspelt || candidate->field.likeness == Faint;
      candidates_[{level, evidence.is_found(), is_spelling, candidate->field.path}].push_back(
          evidence.topic);
      return;
    }
    const bool is_expected = evidence.match != TopicMatch::Everything || !is_found_;
    if (evidence.is_found() || evidence.is_hidden_otherwise || !is_expected) return;
    const bool has_schema = evidence.in_schemas && *evidence.in_schemas != PathFit::Open;
    if (evidence.has_documents || (has_schema && !evidence.schema_gap)) {
      lacking_.push_back(evidence.topic);
      return;
    }
    const std::string schema = evidence.schema_gap.value_or(
        evidence.in_schemas ? "the schema leaves the names there to the data"
                            : "there is no schema");
    const std::string sample = evidence.sample_gap.value_or("no records have fields");
    unchecked_[schema == sample ? schema : formatted("{}, and {}", schema, sample)].push_back(
        evidence.topic);
  }

  bool is_found_;
  bool is_starting_;
  /// By level, whether the topic has the path too, whether the names differ, and the near path.
  std::map<std::tuple<Finding::Level, bool, bool, std::string>, TopicNames> candidates_;
  TopicNames lacking_;
  std::map<std::string, TopicNames> unchecked_;
};

}  // namespace

void PathEvidence::add_schema(const PathObservation& observation) {
  in_schemas = std::max(in_schemas.value_or(PathFit::Absent), observation.fit);
  add_near_fields(*this, observation, /*from_schema=*/true);
}

void PathEvidence::add_document(const PathObservation& observation) {
  has_documents = true;
  in_documents = in_documents || observation.fit == PathFit::Declared;
  add_near_fields(*this, observation, /*from_schema=*/false);
}

std::vector<Finding> findings_on_path(std::span<const PathEvidence> topics,
                                      const std::optional<std::string>& gap, bool is_starting) {
  if (topics.empty()) {
    return {
        {Finding::Level::Note, "was not checked: " + gap.value_or("the mask has no topic yet")}};
  }
  const TopicsByFinding sorted(topics, is_starting);
  std::vector<Finding> findings;
  sorted.report_candidates(findings);
  const bool is_ruled_out = !gap && std::ranges::all_of(topics, [](const PathEvidence& each) {
    return each.in_schemas == PathFit::Absent && !each.schema_gap && !each.in_documents;
  });
  if (!is_ruled_out) {
    sorted.report_missing_and_unchecked(findings);
  } else if (!std::ranges::contains(findings, Finding::Level::Error, &Finding::level)) {
    findings.insert(findings.begin(), {Finding::Level::Error, "is in no schema of its topics"});
  }
  return findings;
}

}  // namespace sluice::config
