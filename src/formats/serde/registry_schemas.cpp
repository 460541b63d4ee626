#include "formats/serde/registry_schemas.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/core/uuid.h"
#include "formats/avro/avro.h"
#include "formats/jsonschema/jsonschema.h"
#include "formats/protobuf/proto.h"
#include "formats/serde/registry_serde.h"

namespace sluice::serde {
namespace {

using registry::SchemaType;

/// Long enough that the threads which queue behind a failure do not each wait for their own.
constexpr std::chrono::seconds failure_life{2};
constexpr std::chrono::seconds subjects_life{2};
/// How many times as long as a failure took the registry is left alone, at first and at most.
constexpr int first_pause = 6;
constexpr int longest_pause = 30;

/// Data in another format can name any number of schemas, so misses are swept out this often.
constexpr std::size_t most_misses = 16'384;

Result<schema::CodecPtr> compile_with(const registry::RegisteredSchema& schema,
                                      std::span<const schema::SchemaSource> references,
                                      const std::string& subject) {
  const schema::SchemaSource source{.name = "schema", .text = schema.text};
  switch (schema.type) {
    case SchemaType::Avro:
      return avro::compile_framed(source, references);
    case SchemaType::Protobuf:
      return protobuf::compile_indexed(source, references, subject);
    case SchemaType::Json:
      return jsonschema::compile(source, references);
  }
  std::unreachable();
}

bool has_rule(const registry::RegisteredSchema& schema, std::string_view type) {
  return std::ranges::contains(schema.rules, type, &registry::WriteRule::type);
}

std::string meaning_of(const registry::RegisteredSchema& schema) {
  std::string key = formatted("{} {}\n", std::to_underlying(schema.type),
                              registry::context_of(schema.stored_under));
  for (const auto& [name, subject, version] : schema.references)
    key += formatted("{}\n{}\n{}\n", name, subject, version);
  return key + '\n' + schema.text;
}

std::unexpected<Error> cannot_run(const registry::WriteRule& rule, std::string_view whose) {
  return fail(Fault::Invalid,
              "{} has the {} rule \"{}\", which Sluice cannot run, so {}; write with a serializer "
              "that runs the subject's rules",
              whose, rule.type, rule.name,
              rule.type.starts_with("ENCRYPT") ? "the data would be stored unencrypted"
                                               : "the data could break its contract");
}

}  // namespace

Result<schema::CodecPtr> compile(const registry::RegistryClient& registry,
                                 const registry::RegisteredSchema& schema,
                                 const std::string& subject) {
  return compile_with(schema, SLUICE_TRY(registry::resolve_references(registry, schema)), subject);
}

struct RegistrySchemas::Slot {
  /// Held during the fetch, so that other threads wait for it.
  std::mutex mutex;
  Result<Found> found;
  Clock::time_point expiry = Clock::time_point::min();
  std::atomic<bool> missed = false;
  std::atomic<bool> compiled = false;
};

RegistrySchemas::RegistrySchemas(std::shared_ptr<const registry::RegistryClient> registry,
                                 Clock::duration miss_life)
    : registry_(std::move(registry)), miss_life_(miss_life), finder_(*registry_, miss_life) {}

RegistrySchemas::RegistrySchemas(std::shared_ptr<const registry::RegistryClient> registry,
                                 SchemaUse use)
    : RegistrySchemas(std::move(registry)) {
  use_ = use;
}

std::shared_ptr<RegistrySchemas::Slot> RegistrySchemas::slot_of(Bytes marker,
                                                                const std::string& subject) {
  const std::string key = std::string(marker) + subject;
  const std::scoped_lock lock(slots_mutex_);
  if (const auto known = slots_.find(key); known != slots_.end()) return known->second;
  if (++slots_since_sweep_ == most_misses) {
    slots_since_sweep_ = 0;
    std::erase_if(slots_, [](const auto& entry) { return entry.second->missed.load(); });
  }
  return slots_.emplace(key, std::make_shared<Slot>()).first->second;
}

Result<RegistrySchemas::Found> RegistrySchemas::find(Bytes marker, const std::string& subject) {
  const std::shared_ptr<Slot> slot = slot_of(marker, subject);
  if (use_ == SchemaUse::Rewriting && !slot->compiled) {
    if (auto note = reason_to_wait()) return fail(Error{Fault::Unavailable, *std::move(note)});
  }
  const std::scoped_lock lock(slot->mutex);
  if (const auto began = Clock::now(); began >= slot->expiry) {
    slot->found = fetch(marker, subject);
    if (use_ == SchemaUse::Rewriting && !slot->found &&
        slot->found.error().fault == Fault::Unsupported)
      slot->found = Found{.note = slot->found.error().message, .expiry = Clock::now() + miss_life_};
    note_attempt(slot->found ? nullptr : &slot->found.error(), began);
    slot->expiry = slot->found ? slot->found->expiry : Clock::now() + failure_life;
    slot->missed = !slot->found || !slot->found->schema;
    slot->compiled = !slot->missed;
  }
  return slot->found;
}

RegistrySchemas::Found RegistrySchemas::find_or_miss(Bytes marker, const std::string& subject) {
  std::optional<std::string> note =
      slot_of(marker, subject)->compiled ? std::nullopt : reason_to_wait();
  if (!note) {
    auto found = find(marker, subject);
    if (found) return *std::move(found);
    note = found.error().message;
  }
  return {.note = *std::move(note), .expiry = Clock::now() + failure_life};
}

void RegistrySchemas::inherit(RegistrySchemas& earlier) {
  const std::scoped_lock lock(slots_mutex_, earlier.slots_mutex_);
  for (const auto& [key, slot] : earlier.slots_) {
    if (slot->compiled) slots_.emplace(key, slot);
  }
}

std::optional<std::string> RegistrySchemas::reason_to_wait() {
  const std::scoped_lock lock(trouble_mutex_);
  if (!trouble_) return std::nullopt;
  const auto now = Clock::now();
  if (now < trouble_->retry) return trouble_->note;
  trouble_->retry = now + trouble_->pause;
  return std::nullopt;
}

void RegistrySchemas::note_attempt(const Error* error, Clock::time_point began) {
  const std::scoped_lock lock(trouble_mutex_);
  if (error == nullptr || error->fault != Fault::Unavailable) return trouble_.reset();
  const auto now = Clock::now();
  const auto took = now - began;
  const auto doubled = trouble_ ? 2 * trouble_->pause : Clock::duration();
  const auto pause = std::clamp(doubled, first_pause * took, longest_pause * took);
  trouble_ = Trouble{error->message, pause, now + pause};
}

Result<RegistrySchemas::Found> RegistrySchemas::fetch(Bytes marker, const std::string& subject) {
  std::optional<std::int32_t> id;
  if (marker.size() == id_marker_size) id = load_big_endian<std::int32_t>(&marker[1]);
  const std::string name =
      id ? std::to_string(*id) : std::string(std::string_view(spell_uuid(marker.substr(1))));
  std::optional<registry::RegisteredSchema> schema;
  if (id.value_or(0) >= 0) {
    schema = SLUICE_TRY(id ? finder_.by_id(*id, subject) : finder_.by_guid(name, subject));
  }
  if (!schema) {
    return Found{.note = formatted("the registry has no schema {}", name),
                 .expiry = Clock::now() + miss_life_};
  }
  if (has_rule(*schema, "ENCRYPT_PAYLOAD"))
    return Found{.note = formatted("schema {} has a rule that encrypts all of it", name)};

  auto compiled = compile_once(*schema);
  if (!compiled) {
    // `Limit` would pass for a limit of one record, which another predicate could make harmless.
    const Fault fault = compiled.error().fault;
    return fail(fault == Fault::Limit ? Fault::Invalid : fault, "the registry's schema {}: {}",
                name, compiled.error().message);
  }
  Found found{.schema = *std::move(compiled),
              .id = id ? id : schema->id,
              .indexed = schema->type == SchemaType::Protobuf};
  if (has_rule(*schema, "ENCRYPT"))
    found.note = formatted("schema {} encrypts some fields, which cannot be searched", name);
  return found;
}

Result<CompiledSchemaPtr> RegistrySchemas::compile_once(const registry::RegisteredSchema& schema) {
  std::string key = meaning_of(schema);
  {
    const std::scoped_lock lock(compiled_mutex_);
    if (const auto known = compiled_.find(key); known != compiled_.end()) return known->second;
  }
  Result<schema::CodecPtr> codec = jsonschema::any_json();
  std::string source = key;
  if (use_ == SchemaUse::Rewriting || schema.type != SchemaType::Json) {
    const auto references = registry::resolve_references(*registry_, schema);
    if (!references && references.error().fault != Fault::NotFound) return fail(references.error());
    codec = references.and_then([&](const auto& sources) {
      for (const schema::SchemaSource& each : sources) source += '\n' + each.text;
      return compile_with(schema, sources, /*subject=*/"");
    });
    if (!codec && use_ == SchemaUse::Rewriting) codec.error().fault = Fault::Unsupported;
  }
  if (!codec) return fail(codec.error());
  auto compiled =
      std::make_shared<const CompiledSchema>(*codec, /*is_avro=*/false, std::move(source));
  const std::scoped_lock lock(compiled_mutex_);
  return compiled_.try_emplace(std::move(key), std::move(compiled)).first->second;
}

Result<bool> RegistrySchemas::has_subject(const std::string& subject) const {
  return SLUICE_TRY(registry_->by_subject(subject, std::nullopt)).has_value();
}

Result<std::shared_ptr<const std::vector<std::string>>> RegistrySchemas::subjects() {
  const std::scoped_lock lock(subjects_mutex_);
  if (!subjects_ || Clock::now() >= subjects_expiry_) {
    subjects_ = std::make_shared<std::vector<std::string>>(SLUICE_TRY(registry_->subjects()));
    subjects_expiry_ = Clock::now() + subjects_life;
    note_attempt(nullptr, {});
  }
  return subjects_;
}

Result<std::optional<SerdePtr>> RegistrySchemas::writer(const std::string& subject) const {
  const auto schema = SLUICE_TRY(registry_->by_subject(subject, std::nullopt));
  if (!schema) return std::nullopt;
  const std::string where = formatted("subject {} version {}", subject, schema->version);
  if (!schema->id) return fail(Fault::Corrupt, "the registry gives no id for {}", where);
  if (!schema->rules.empty()) return cannot_run(schema->rules.front(), where);
  const bool elsewhere = !registry::context_of(schema->stored_under).empty();
  const auto configured = SLUICE_TRY(registry_->rules(elsewhere ? schema->stored_under : subject));
  if (!configured.empty()) return cannot_run(configured.front(), "subject " + subject);
  auto codec = compile(*registry_, *schema, subject);
  if (!codec) return fail(codec.error().within(where));
  std::string marker(1, '\0');
  append_big_endian(marker, *schema->id);
  return schema_serde(
      std::string(registry_name),
      std::make_shared<const CompiledSchema>(*std::move(codec), schema->type == SchemaType::Avro),
      {}, std::move(marker));
}

}  // namespace sluice::serde
