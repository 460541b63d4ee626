#include "formats/registry/subject.h"
#include "formats/schema/sample.h"
#include "formats/serde/registry_schemas.h"
#include "server/api/route.h"

namespace sluice::server {
namespace {

Result<> list_subjects(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  SLUICE_TRY(call.check(SLUICE_TRY(call.query())));
  std::vector<std::string> subjects;
  if (cluster.registry) subjects = SLUICE_TRY(cluster.registry->subjects());
  std::erase_if(subjects, [&](const auto& subject) { return !may_see(call, cluster, subject); });
  return call.reply(json::Object().add("subjects", subjects));
}

Result<> show_schema(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  json::Members query = SLUICE_TRY(call.query());
  const auto version = query.parsed("version", registry::parse_version).value_or(std::nullopt);
  SLUICE_TRY(call.check(query));
  if (!cluster.registry) return fail(Fault::NotFound, "the cluster has no schema registry");

  const std::string& subject = call.parameter("subject");
  if (!may_see(call, cluster, subject)) return registry::no_such_subject(subject);
  auto found = SLUICE_TRY(registry::find_version(*cluster.registry, subject, version));
  // A registry answers for an alias with the subject behind it.
  if (!may_see(call, cluster, found.schema.subject)) return registry::no_such_subject(subject);

  // A schema that does not compile is still shown, and the reason may name a hidden subject.
  const auto compiled = serde::compile(*cluster.registry, found.schema, subject);
  const auto sample = compiled ? schema::sample_of(**compiled) : std::nullopt;
  std::erase_if(found.schema.references, [&](const registry::Reference& reference) {
    return !may_see(call, cluster, reference.subject);
  });
  return call.reply(found.json().add("sample", sample));
}

}  // namespace

std::vector<Route> schema_routes() {
  return {{"GET", "/clusters/{cluster}/subjects", "subject.list", list_subjects},
          {"GET", "/clusters/{cluster}/subjects/{subject}", "subject.show", show_schema}};
}

}  // namespace sluice::server
