#include "proxy/policies/validate_subject.h"

#include <algorithm>
#include <thread>

#include "base/core/uuid.h"
#include "formats/serde/registry_schemas.h"

namespace sluice::proxy {
namespace {

using namespace std::chrono_literals;

constexpr auto between_turns = 50ms;
constexpr auto longest_queue = 500ms;
constexpr RegistryGate::Clock::duration shortest_pause = 1s;
constexpr RegistryGate::Clock::duration longest_pause = 10s;

using registry::RegisteredSchema;

/// Compares ids, or else content, as a look-up by GUID may not tell the id.
bool same(const RegisteredSchema& one, const RegisteredSchema& other) {
  if (one.id && other.id) return one.id == other.id;
  return one.type == other.type && one.text == other.text &&
         std::ranges::equal(one.references, other.references,
                            [](const auto& left, const auto& right) {
                              return left.subject == right.subject && left.version == right.version;
                            });
}

using References = Result<std::vector<schema::SchemaSource>>;

/// The outer failure is the registry's. The inner is the schema's, and holds up no other subject.
Result<References> references_of(const registry::RegistryClient& registry,
                                 const RegisteredSchema& schema) {
  References references = registry::resolve_references(registry, schema);
  if (!references && references.error().fault != Fault::NotFound) return fail(references.error());
  return Result<References>(std::in_place, std::move(references));
}

}  // namespace

Result<> RegistryGate::await_turn() {
  std::unique_lock lock(mutex_);
  const auto now = Clock::now();
  if (trouble_ && now < trouble_->until) return fail(trouble_->error);
  const auto turn = std::max(now, next_turn_);
  if (turn > now + longest_queue)
    return fail(Fault::Unavailable, "too many questions are waiting for the schema registry");
  next_turn_ = turn + between_turns;
  lock.unlock();
  std::this_thread::sleep_until(turn);
  return {};
}

Result<> RegistryGate::admit() {
  const std::scoped_lock lock(mutex_);
  if (!trouble_) return {};
  if (Clock::now() < trouble_->until) return fail(trouble_->error);
  // This caller finds out whether the registry is back, and the others do not wait for that.
  trouble_->until = Clock::now() + longest_pause;
  return {};
}

Result<> RegistryGate::note(const Error* error, Clock::time_point began) {
  const std::scoped_lock lock(mutex_);
  trouble_.reset();
  if (error == nullptr) return {};
  const auto now = Clock::now();
  trouble_ = Trouble{{Fault::Unavailable, error->message},
                     now + std::clamp(2 * (now - began), shortest_pause, longest_pause)};
  return fail(trouble_->error);
}

std::optional<Result<CompiledVersion>> SubjectSchemas::recall(Bytes marker) {
  const std::scoped_lock lock(known_mutex_);
  const auto known = known_.find(marker);
  return known == known_.end() ? std::nullopt : std::optional(known->second);
}

Result<> SubjectSchemas::list() {
  const auto began = Clock::now();
  const auto numbers = SLUICE_TRY(gate_->ask([&] { return registry_->versions(subject_); }));
  std::erase_if(versions_, [&](const auto& version) {
    return !std::ranges::binary_search(numbers, version.first);
  });
  // A subject that was deleted for good and made again uses the same numbers for other schemas.
  if (!versions_.empty() && versions_.begin()->second) {
    const auto& [number, before] = *versions_.begin();
    const auto now =
        SLUICE_TRY(gate_->ask([&] { return registry_->by_subject(subject_, number); }));
    if (!now || !same(*now, *before)) versions_.clear();
  }
  for (const std::int32_t number : numbers) versions_.try_emplace(number);
  listed_ = began;
  return {};
}

template <typename Wanted>
Result<const RegisteredSchema*> SubjectSchemas::search(const Wanted& wanted,
                                                       Clock::time_point since) {
  if (listed_ < since) {
    SLUICE_TRY(gate_->await_turn());
    SLUICE_TRY(list());
  }
  for (auto& [number, schema] : versions_) {
    if (!schema)
      schema = SLUICE_TRY(gate_->ask([&] { return registry_->by_subject(subject_, number); }));
    if (schema && wanted(*schema)) return &*schema;
  }
  return nullptr;
}

Result<CompiledVersion> SubjectSchemas::find(Bytes marker, Clock::time_point since) {
  if (auto known = recall(marker)) return *std::move(known);
  auto found = look_up(marker, since);
  if (found) {
    cache_->note_version(subject_, marker, *found);
  } else if (found.error().fault != Fault::Unavailable) {
    cache_->forget_version(subject_, marker);
  } else if (auto former = cache_->version(subject_, marker)) {
    return *std::move(former);
  }
  return found;
}

Result<CompiledVersion> SubjectSchemas::look_up(Bytes marker, Clock::time_point since) {
  const std::scoped_lock asking(asking_);
  if (auto known = recall(marker)) return *std::move(known);

  const RegisteredSchema* schema = nullptr;
  if (marker.size() == serde::id_marker_size) {
    const auto id = load_big_endian<std::int32_t>(&marker[1]);
    schema = SLUICE_TRY(search([&](const RegisteredSchema& each) { return each.id == id; }, since));
  } else {
    SLUICE_TRY(gate_->await_turn());
    const UuidText guid = spell_uuid(marker.substr(1));
    const auto named =
        SLUICE_TRY(gate_->ask([&] { return registry_->by_guid(std::string_view(guid)); }));
    if (named)
      schema = SLUICE_TRY(
          search([&](const RegisteredSchema& each) { return same(each, *named); }, since));
  }
  // What passes for an id may be four bytes of content, so it is not repeated.
  if (schema == nullptr)
    return fail(Fault::NotFound, "it names a schema that is not a version of the subject {}",
                subject_);

  const auto unusable = [&](const Error& error) {
    return fail(Fault::Invalid, "subject {} version {}: {}", subject_, schema->version,
                error.message);
  };
  const auto references =
      SLUICE_TRY(gate_->ask([&] { return references_of(*registry_, *schema); }));
  // Not remembered, as what is missing may yet be registered.
  if (!references) return unusable(references.error());
  const auto format = registered_format(*schema, *references);
  Result<CompiledVersion> found =
      CompiledVersion{format.value_or(nullptr), schema->type == registry::SchemaType::Protobuf};
  if (!format) found = unusable(format.error());
  const std::scoped_lock lock(known_mutex_);
  known_.emplace(marker, found);
  return found;
}

}  // namespace sluice::proxy
