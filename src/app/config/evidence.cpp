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
constexpr std::size_t most_clues_told = 10;

void take_in(PathEvidence& evidence, const PathObservation& sighting, bool from_schema) {
  using enum NearField::Likeness;
  for (NearField field : sighting.near) {
    if (sighting.fit == PathFit::Declared) {
      evidence.neighbours.insert(field.path);
    } else if (field.hidden) {
      evidence.is_hidden_otherwise = evidence.is_hidden_otherwise || field.likeness != Faint;
    } else if (std::ranges::none_of(evidence.clues, [&](const PathEvidence::Clue& clue) {
                 return clue.field.path == field.path;
               })) {
      // The path may well be in that map or string, beside its namesake.
      if (sighting.fit == PathFit::Open && field.likeness != Misspelt) field.likeness = Faint;
      evidence.clues.push_back({std::move(field), from_schema});
    }
  }
}

const PathEvidence::Clue* best_clue(const PathEvidence& evidence) {
  using enum NearField::Likeness;
  const PathEvidence::Clue* best = nullptr;
  for (const PathEvidence::Clue& clue : evidence.clues) {
    const NearField::Likeness likeness = clue.field.likeness;
    if (evidence.neighbours.contains(clue.field.path)) continue;
    if (likeness == Faint && (evidence.is_found() || evidence.is_hidden_otherwise)) continue;
    if (best == nullptr || likeness > best->field.likeness) best = &clue;
  }
  return best;
}

bool proves_a_leak(const PathEvidence& evidence, const PathEvidence::Clue& clue,
                   bool is_found_anywhere, bool is_starting) {
  using enum NearField::Likeness;
  const NearField::Likeness likeness = clue.field.likeness;
  // Among all of a cluster's topics, a name that is spelt right may well be near another word.
  if (evidence.claim == TopicMatch::Everything && likeness == Misspelt && is_found_anywhere)
    return false;
  // The field that the path stands for is seen to, so this may well be another.
  if (evidence.is_hidden_otherwise) return false;
  // Records of several kinds may share a topic, but a schema's versions are of one kind.
  if (evidence.is_found() && !(clue.from_schema && evidence.in_schemas == PathFit::Declared)) {
    return false;
  }
  const bool namesake_counts =
      evidence.claim == TopicMatch::Name && (clue.from_schema || !is_starting);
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

/// Sorts a path's topics by what there is to say of them.
class Verdicts {
 public:
  Verdicts(std::span<const PathEvidence> topics, bool is_starting)
      : is_found_(std::ranges::any_of(topics, &PathEvidence::is_found)), is_starting_(is_starting) {
    for (const PathEvidence& evidence : topics) sort(evidence);
  }

  void tell_of_clues(std::vector<Finding>& findings) const {
    for (const auto& [kind, topics] : clues_) {
      const auto& [level, is_in_part, is_spelling, path] = kind;
      if (findings.size() == most_clues_told) return;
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

  void tell_of_the_rest(std::vector<Finding>& findings) const {
    if (!lacking_.empty()) {
      findings.push_back({Finding::Level::Warning,
                          formatted("was not found in the schemas or newest records of {}",
                                    topic_list(lacking_))});
    }
    for (const auto& [reason, topics] : unchecked_) {
      if (findings.size() >= 2 * most_clues_told) return;
      findings.push_back({Finding::Level::Note,
                          formatted("was not checked in {}: {}", topic_list(topics), reason)});
    }
  }

 private:
  void sort(const PathEvidence& evidence) {
    using enum NearField::Likeness;
    if (const PathEvidence::Clue* const clue = best_clue(evidence)) {
      const auto level = proves_a_leak(evidence, *clue, is_found_, is_starting_)
                             ? Finding::Level::Error
                             : Finding::Level::Warning;
      const bool is_spelling = clue->field.likeness == Misspelt || clue->field.likeness == Faint;
      clues_[{level, evidence.is_found(), is_spelling, clue->field.path}].push_back(evidence.topic);
      return;
    }
    const bool is_expected = evidence.claim != TopicMatch::Everything || !is_found_;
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
  std::map<std::tuple<Finding::Level, bool, bool, std::string>, TopicNames> clues_;
  TopicNames lacking_;
  std::map<std::string, TopicNames> unchecked_;
};

}  // namespace

void PathEvidence::add_schema(const PathObservation& sighting) {
  in_schemas = std::max(in_schemas.value_or(PathFit::Absent), sighting.fit);
  take_in(*this, sighting, /*from_schema=*/true);
}

void PathEvidence::add_document(const PathObservation& sighting) {
  has_documents = true;
  in_documents = in_documents || sighting.fit == PathFit::Declared;
  take_in(*this, sighting, /*from_schema=*/false);
}

std::vector<Finding> judge_path(std::span<const PathEvidence> topics,
                                const std::optional<std::string>& gap, bool is_starting) {
  if (topics.empty()) {
    return {
        {Finding::Level::Note, "was not checked: " + gap.value_or("the mask has no topic yet")}};
  }
  const Verdicts verdicts(topics, is_starting);
  std::vector<Finding> findings;
  verdicts.tell_of_clues(findings);
  const bool is_ruled_out = !gap && std::ranges::all_of(topics, [](const PathEvidence& each) {
    return each.in_schemas == PathFit::Absent && !each.schema_gap && !each.in_documents;
  });
  if (!is_ruled_out) {
    verdicts.tell_of_the_rest(findings);
  } else if (!std::ranges::contains(findings, Finding::Level::Error, &Finding::level)) {
    findings.insert(findings.begin(), {Finding::Level::Error, "is in no schema of its topics"});
  }
  return findings;
}

}  // namespace sluice::config
