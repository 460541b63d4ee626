#include "app/config/mask_check.h"

#include <algorithm>
#include <future>
#include <ranges>

#include "app/config/path_check.h"
#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "formats/registry/open.h"

namespace sluice::config {
namespace {

using namespace std::chrono_literals;

bool is_on(const mask::Mask& mask, const std::string& cluster) {
  const auto fits = [&](const std::string& glob) { return glob_matches(glob, cluster); };
  return mask.clusters.empty() || std::ranges::any_of(mask.clusters, fits);
}

/// Whether `glob`, a name with or without a star at either end, would match `topic` but for a typo.
bool is_meant(std::string_view glob, std::string_view topic) {
  constexpr std::size_t shortest_with_typo = 4;
  const bool starts_open = glob.starts_with('*');
  if (starts_open) glob.remove_prefix(1);
  const bool ends_open = glob.ends_with('*');
  if (ends_open) glob.remove_suffix(1);
  if (glob.size() < shortest_with_typo) return false;
  for (std::size_t start = 0; start < (starts_open ? topic.size() : 1); ++start) {
    for (const std::size_t size : {glob.size() - 1, glob.size(), glob.size() + 1}) {
      if (is_typo_of(glob, topic.substr(start, ends_open ? size : topic.size()))) return true;
    }
  }
  return false;
}

/// One cluster's topics, and what they show of each mask path.
struct ClusterReport {
  std::string cluster;
  Result<std::vector<std::string>> topics;
  std::optional<Error> subjects_error;
  std::vector<PathCheck> checks;
};

ClusterSchemas::Options lookup_options(const server::ServedCluster& cluster,
                                       const std::vector<serde::Rule>& rules,
                                       std::span<const mask::MaskPtr> masks, Depth depth) {
  const Deadline now = Deadline::clock::now();
  if (depth == Depth::Offline) return {"--offline was given", "--offline was given"};
  if (depth == Depth::Full) return {.patience = 12s, .deadline = now + 3min};
  ClusterSchemas::Options options{.patience = 3s, .deadline = now + 6s};
  const bool has_paths = std::ranges::any_of(masks, [](const mask::MaskPtr& mask) {
    return !mask->key.paths.empty() || !mask->value.paths.empty();
  });
  const bool chooses_topics = std::ranges::any_of(masks, [](const mask::MaskPtr& mask) {
    return !std::ranges::all_of(mask->topics, takes_everything);
  });
  const bool has_schemas = cluster.registry || std::ranges::any_of(rules, [](const auto& rule) {
                             return rule.key.schema || rule.value.schema;
                           });
  if (!has_paths) options.skips_registry = "no mask has a path";
  if (!chooses_topics && !(has_paths && has_schemas)) {
    options.skips_broker = "only `sluice config check` reads records for `*`";
  }
  return options;
}

Result<ClusterReport> report_on(const server::ClusterSettings& settings,
                                const std::vector<mask::MaskPtr>& masks, Depth depth) {
  const auto registry = SLUICE_TRY(registry::open(settings.connection.registry));
  const server::ServedCluster cluster{settings.place, settings.connection, registry,
                                      SLUICE_TRY(serde::Catalog::make(settings.serdes, registry))};
  ClusterSchemas schemas(cluster, settings.serdes,
                         lookup_options(cluster, settings.serdes, masks, depth));
  ClusterReport report{settings.place.cluster};
  const bool is_brief = depth == Depth::Brief;
  report.checks = check_paths(masks, report.cluster, schemas,
                              {.stage = is_brief ? 1s : 60s, .covers_everything = !is_brief});
  report.topics = schemas.topics().transform([](const auto& topics) {
    const auto names = std::views::keys(topics);
    return std::vector(names.begin(), names.end());
  });
  if (!schemas.subjects()) report.subjects_error = schemas.subjects().error();
  return report;
}

/// Turns the clusters' reports into findings on one mask, which is written at `node`.
class MaskReporter {
 public:
  MaskReporter(const mask::Mask& mask, const YamlNode& node, const YamlNode& clusters,
               std::span<const ClusterReport> reports, std::vector<Finding>& findings)
      : mask_(mask), node_(node), findings_(findings) {
    for (const YamlNode& entry : clusters.children) {
      if (!is_on(mask, entry.key)) continue;
      const auto report = std::ranges::find(reports, entry.key, &ClusterReport::cluster);
      if (report != reports.end()) {
        reports_.push_back(&*report);
      } else {
        elsewhere_ = formatted("no listener masks the cluster {}", entry.key);
      }
    }
  }

  void add_findings(Depth depth) {
    if (reports_.empty()) return;
    check_topic_globs();
    for (const serde::Side side : {serde::Side::Key, serde::Side::Value}) {
      const auto& paths = mask_.part(side).paths;
      for (std::size_t i = 0; i < paths.size(); ++i) {
        for (const Finding& finding :
             findings_on_path(evidence_on(paths[i]), gap(depth), depth == Depth::Brief)) {
          add(side == serde::Side::Key ? "key" : "value", i, paths[i].text(), finding);
        }
      }
    }
  }

 private:
  void check_topic_globs() {
    if (elsewhere_) return;
    std::vector<std::string> topics;
    for (const ClusterReport* report : reports_) {
      if (!report->topics) return;
      topics.insert(topics.end(), report->topics->begin(), report->topics->end());
    }
    for (std::size_t i = 0; i < mask_.topics.size(); ++i) {
      const std::string& glob = mask_.topics[i];
      const auto fits = [&](const std::string& topic) { return glob_matches(glob, topic); };
      if (std::ranges::any_of(topics, fits)) continue;
      const auto meant = std::ranges::find_if(topics, [&](const std::string& topic) {
        return is_meant(glob, topic) && !is_masked(topic);
      });
      if (meant != topics.end()) {
        add("topics", i, glob,
            {Finding::Level::Error,
             formatted("matches no topic, and topic {} is in the clear; mend the name, or create "
                       "the topic first",
                       *meant)});
        continue;
      }
      const auto near = near_name(glob, topics);
      add("topics", i, glob,
          {Finding::Level::Warning,
           "matches no topic" + (near ? formatted("; did you mean {}?", *near) : "")});
    }
  }

  [[nodiscard]] bool is_masked(const std::string& topic) const {
    return std::ranges::any_of(mask_.topics,
                               [&](const std::string& glob) { return glob_matches(glob, topic); });
  }

  [[nodiscard]] std::vector<PathEvidence> evidence_on(const mask::FieldPath& path) const {
    std::vector<PathEvidence> all;
    for (const ClusterReport* report : reports_) {
      const auto check = std::ranges::find(report->checks, &path, &PathCheck::path);
      for (const PathEvidence& evidence : check->topics) {
        all.push_back(evidence);
        if (reports_.size() > 1) all.back().topic += " on " + report->cluster;
      }
    }
    return all;
  }

  /// Why the mask may have topics that were not seen.
  [[nodiscard]] std::optional<std::string> gap(Depth depth) const {
    if (std::ranges::none_of(mask_.topics, is_glob)) return elsewhere_;
    for (const ClusterReport* report : reports_) {
      // Offline, the schema files are all that there is to go by, unless a registry has more.
      if (depth == Depth::Offline ? !report->subjects_error : report->topics.has_value()) continue;
      return report->topics.error().message;
    }
    return elsewhere_;
  }

  void add(std::string_view key, std::size_t item, std::string_view what, Finding finding) {
    const YamlNode& list = *node_.find(key);
    const YamlNode& place = item < list.children.size() ? list.children[item] : list;
    finding.message =
        formatted("{}: {} of the mask {} {}", place.origin, what, mask_.name, finding.message);
    findings_.push_back(std::move(finding));
  }

  const mask::Mask& mask_;
  const YamlNode& node_;
  std::vector<const ClusterReport*> reports_;
  /// Set, to the reason, when the mask also applies to a cluster that was not asked.
  std::optional<std::string> elsewhere_;
  std::vector<Finding>& findings_;
};

void note_outages(const ClusterReport& report, const YamlNode& entry, Depth depth,
                  std::vector<Finding>& findings) {
  const auto note = [&](std::string_view what, const Error& error) {
    if (depth == Depth::Brief && error.fault == Fault::Cancelled) return;
    findings.push_back(
        {Finding::Level::Note, formatted("{}: masks were not compared with the {} of {}: {}",
                                         entry.origin, what, report.cluster, error.message)});
  };
  if (!report.topics) note("topics", report.topics.error());
  if (report.subjects_error) note("subjects", *report.subjects_error);
}

}  // namespace

Result<std::vector<Finding>> check_masks(const YamlNode& root, std::span<const mask::MaskPtr> masks,
                                         std::span<const server::ClusterSettings> clusters,
                                         Depth depth) {
  // In parallel, so that a cluster that hangs takes no time from the others.
  std::vector<std::future<Result<ClusterReport>>> pending;
  for (const server::ClusterSettings& cluster : clusters) {
    std::vector<mask::MaskPtr> its(masks.begin(), masks.end());
    std::erase_if(its, [&](const auto& mask) { return !is_on(*mask, cluster.place.cluster); });
    if (its.empty()) continue;
    pending.push_back(
        std::async(std::launch::async, report_on, std::cref(cluster), std::move(its), depth));
  }
  for (const auto& each : pending) each.wait();
  if (!pending.empty()) abandon_background_calls_at_exit();

  const YamlNode& entries = *root.find("clusters");
  std::vector<Finding> findings;
  std::vector<ClusterReport> reports;
  for (auto& each : pending) {
    const ClusterReport& report = reports.emplace_back(SLUICE_TRY(each.get()));
    note_outages(report, *entries.find(report.cluster), depth, findings);
  }
  for (std::size_t i = 0; i < masks.size(); ++i) {
    MaskReporter(*masks[i], root.find("masks")->children[i], entries, reports, findings)
        .add_findings(depth);
  }
  return findings;
}

}  // namespace sluice::config
