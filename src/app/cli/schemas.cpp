#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/listing.h"
#include "base/core/exhaustion.h"
#include "base/core/strings.h"
#include "base/text/printable.h"
#include "formats/registry/answers.h"
#include "formats/registry/open.h"
#include "formats/registry/subject.h"

namespace sluice::cli {
namespace {

using registry::RegisteredSchema;
using registry::RegistryClient;
using Found = Result<std::optional<RegisteredSchema>>;

/// A listing takes a request for each subject, and this many run at once.
constexpr std::size_t max_requests = 8;

struct SchemasFlags {
  std::optional<std::string> subject;
  std::optional<std::string> version;
  ListingFlag output;
  ConnectionFlags connection;
};

/// Whether a failure ends the listing. A subject in an unsupported format is still listed.
bool ends_listing(const Found& found) {
  return !found && found.error().fault != Fault::Unsupported;
}

/// Each subject's latest version, without its text. It stops at the first failure.
std::vector<Found> latest_versions(const RegistryClient& registry,
                                   const std::vector<std::string>& subjects) {
  std::vector<Found> found(subjects.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < subjects.size(); i = next++) {
      Found& latest = found[i] =
          or_failure([&] { return registry.by_subject(subjects[i], std::nullopt); });
      if (ends_listing(latest)) next = subjects.size();
      if (latest && *latest) std::string().swap((*latest)->text);
    }
  };
  std::vector<std::jthread> workers(std::min(max_requests, subjects.size()));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  workers.clear();
  return found;
}

Result<Listing> list_subjects(const RegistryClient& registry) {
  const auto subjects = SLUICE_TRY(registry.subjects());
  const auto found = latest_versions(registry, subjects);
  Listing listing({"subject", "type", "version", "id"});
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    if (ends_listing(found[i])) return fail(found[i].error());
    if (const auto schema = found[i].value_or(std::nullopt)) {
      listing.add({subjects[i], std::string(type_name(schema->type)), schema->version,
                   Listing::Number(schema->id)});
    } else {
      listing.add({subjects[i], Listing::Text(), Listing::Number(), Listing::Number()});
    }
  }
  return listing;
}

/// Keeps the lines and their indentation, and makes every other control visible.
void append_lines(std::string& out, std::string_view text) {
  for (std::string_view line : split(trim(text), '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    for (; line.starts_with('\t'); line.remove_prefix(1)) out += "  ";
    text::append_printable(out, line);
    out += '\n';
  }
}

std::string as_tables(const RegisteredSchema& schema, const std::vector<std::int32_t>& versions) {
  Listing facts({"subject", "type", "version", "id", "versions"});
  facts.add({schema.subject, std::string(type_name(schema.type)), schema.version,
             Listing::Number(schema.id), registry::comma_separated(versions)});
  std::string out = facts.table() + "\n";
  if (!schema.references.empty()) {
    Listing references({"reference", "subject", "version"});
    for (const auto& [name, subject, version] : schema.references)
      references.add({name, subject, version});
    out += references.table() + "\n";
  }
  append_lines(out, schema.text);
  return out;
}

Result<std::string> show_subject(const RegistryClient& registry, const std::string& subject,
                                 std::optional<std::int32_t> version, ListingFormat format) {
  const auto found = SLUICE_TRY(registry::find_version(registry, subject, version));
  if (format == ListingFormat::Json) return found.json().text() + '\n';
  return as_tables(found.schema, found.versions);
}

/// The version that --version names. Nothing for the latest.
Result<std::optional<std::int32_t>> choose_version(const SchemasFlags& flags) {
  if (flags.version && !flags.subject) return fail(Fault::Invalid, "--version needs a subject");
  auto version = registry::parse_version(flags.version.value_or("latest"));
  if (!version) return fail(Fault::Invalid, "--version {}", version.error().message);
  return version;
}

Result<int> run_schemas(const SchemasFlags& flags) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  if (flags.subject == "") return fail(Fault::Invalid, "the subject's name is empty");
  const auto version = SLUICE_TRY(choose_version(flags));
  const ClusterChoice cluster = SLUICE_TRY(flags.connection.resolve());
  const auto registry = SLUICE_TRY(registry::open(cluster.settings.registry));
  if (!registry) {
    return fail(Fault::Invalid,
                "no schema registry is set; give --registry URL, or schema.registry.url in a "
                "properties file");
  }
  if (!flags.subject) return SLUICE_TRY(list_subjects(*registry)).print(format);
  return print_listing(SLUICE_TRY(show_subject(*registry, *flags.subject, version, format)));
}

}  // namespace

CommandAction declare_schemas(Command& command) {
  auto flags = std::make_shared<SchemasFlags>();
  command.argument("SUBJECT", flags->subject, "Show this subject's schema");
  command.option("--version", flags->version, "N", "That version of it (default: the latest)");
  flags->output.declare(command);
  flags->connection.declare(command);
  command.examples({"sluice schemas --registry http://localhost:8081",
                    "sluice schemas orders-value --version 2 -F client.properties"});
  return [flags] { return run_schemas(*flags); };
}

}  // namespace sluice::cli
