#include "formats/serde/schema_finder.h"

#include <utility>

namespace sluice::serde {
namespace {

std::string_view without_context(std::string_view subject) {
  return subject.substr(registry::context_of(subject).size());
}

}  // namespace

SchemaFinder::Answer SchemaFinder::by_id(std::int32_t id, const std::string& subject) {
  auto schema = SLUICE_TRY(registry_.by_id(id, subject));
  if (subject.empty()) return schema;
  if (schema && (schema->stored_under.empty() ||
                 without_context(schema->stored_under) == without_context(subject))) {
    return placed(std::move(schema), subject);
  }
  // The id is not one of the subject's own. Confluent's registry then answers from the default
  // context, wherever the subject is, and some others do not answer at all.
  const std::string context = SLUICE_TRY(context_of(subject));
  if (schema && (context.empty() || registry::context_of(schema->stored_under) == context))
    return schema;
  auto in_context = SLUICE_TRY(registry_.by_id(id, context));
  if (!in_context) return schema;
  if (in_context->stored_under.empty()) in_context->stored_under = context;
  return in_context;
}

SchemaFinder::Answer SchemaFinder::by_guid(std::string_view guid, const std::string& subject) {
  return placed(SLUICE_TRY(registry_.by_guid(guid)), subject);
}

SchemaFinder::Answer SchemaFinder::placed(std::optional<registry::RegisteredSchema> schema,
                                          const std::string& subject) {
  if (schema && schema->stored_under.empty() && !schema->references.empty())
    schema->stored_under = SLUICE_TRY(context_of(subject));
  return schema;
}

Result<std::string> SchemaFinder::context_of(const std::string& subject) {
  const std::string_view named = registry::context_of(subject);
  if (subject.empty() || !named.empty()) return std::string(named);
  {
    const std::scoped_lock lock(mutex_);
    const auto known = homes_.find(subject);
    if (known != homes_.end() && Clock::now() < known->second.expiry) return known->second.context;
  }
  // A login may be allowed a schema by its id, and not the subject.
  const auto latest = registry_.by_subject(subject, std::nullopt);
  if (!latest && latest.error().fault != Fault::Denied) return fail(latest.error());
  std::string context(latest && *latest ? registry::context_of((*latest)->stored_under) : "");
  const std::scoped_lock lock(mutex_);
  homes_[subject] = {context, Clock::now() + life_};
  return context;
}

}  // namespace sluice::serde
