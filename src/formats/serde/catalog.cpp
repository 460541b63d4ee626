#include "formats/serde/catalog.h"

#include <algorithm>
#include <utility>

#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "formats/avro/avro.h"
#include "formats/protobuf/proto.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/built_in.h"
#include "formats/serde/registry_schemas.h"
#include "formats/serde/registry_serde.h"

namespace sluice::serde {
namespace {

constexpr std::string_view avro_name = "avro";
constexpr std::string_view protobuf_name = "protobuf";
constexpr std::string_view offsets_name = "consumer-offsets";
constexpr std::string_view offsets_topic = "__consumer_offsets";

std::string_view name_of(Side side) { return side == Side::Key ? "key" : "value"; }

std::string own_subject(const std::string& topic, Side side) {
  return formatted("{}-{}", topic, name_of(side));
}

/// A subject that is named after a record could belong to any topic.
bool is_record_named(const std::string& subject) {
  return !subject.ends_with("-key") && !subject.ends_with("-value");
}

/// Whether `subjects` have `subject` in any registry context. They are sorted, so those with a
/// context, which start with `:.`, stand together.
bool is_listed(const std::vector<std::string>& subjects, const std::string& subject) {
  const auto is_it = [&](std::string_view name) {
    return name.substr(registry::context_of(name).size()) == subject;
  };
  return std::ranges::binary_search(subjects, subject) ||
         std::any_of(std::ranges::lower_bound(subjects, std::string(":.")),
                     std::ranges::lower_bound(subjects, std::string(":/")), is_it);
}

/// A `SerdeChoice` that has been checked, with its schema file compiled.
struct Pick {
  std::string serde;
  /// For `avro` and `protobuf`.
  CompiledSchemaPtr schema;
  std::optional<std::string> subject;
};

std::string subject_of(const std::optional<Pick>& pick, const std::string& topic, Side side) {
  return pick && pick->subject ? *pick->subject : own_subject(topic, side);
}

Result<CompiledSchemaPtr> load_schema(std::string_view serde, const std::string& file,
                                      const std::vector<std::string>& proto_paths) {
  if (serde == avro_name) {
    std::string text = SLUICE_TRY(read_text_file(file));
    auto codec = avro::compile({.name = file, .text = text});
    if (!codec) return fail(codec.error().within(file));
    return std::make_shared<const CompiledSchema>(*codec, /*is_avro=*/true, std::move(text));
  }
  const std::size_t colon = file.rfind(':');
  const bool names_message = colon != std::string::npos &&
                             file.find('/', colon) == std::string::npos &&
                             !file.ends_with(".proto");
  const std::string message = names_message ? file.substr(colon + 1) : "";
  std::string texts = message;
  const schema::CodecPtr codec = SLUICE_TRY(
      protobuf::compile_file(names_message ? file.substr(0, colon) : file, message, proto_paths,
                             [&](std::string_view text) { texts.append("\n").append(text); }));
  return std::make_shared<const CompiledSchema>(codec, /*is_avro=*/false, std::move(texts));
}

bool needs_file(std::string_view serde) { return serde == avro_name || serde == protobuf_name; }

Error no_file(std::string_view serde) {
  return {Fault::Invalid, formatted("{} needs a schema file; for data that was written with a "
                                    "Schema Registry, the serde is registry",
                                    serde)};
}

/// Nothing if `choice` leaves the serde open. The caller checks for a missing schema file.
Result<std::optional<Pick>> check(const SerdeChoice& choice, const Rule& rule, bool has_registry) {
  Pick pick{.subject = choice.subject};
  if (choice.serde) {
    pick.serde = *choice.serde;
  } else if (choice.schema) {
    const std::string file = ascii_lower(*choice.schema);
    pick.serde = file.ends_with(".proto") || file.contains(".proto:") ? protobuf_name : avro_name;
  } else if (choice.subject) {
    pick.serde = registry_name;
  } else {
    return std::nullopt;
  }

  std::vector<std::string> names{std::string(registry_name)};
  for (const SerdePtr& serde : built_in()) names.emplace_back(serde->name());
  names.insert(names.end(), {std::string(avro_name), std::string(protobuf_name)});
  if (!std::ranges::contains(names, pick.serde)) {
    return fail(Fault::Invalid, "there is no serde named \"{}\"; choose one of {}", pick.serde,
                join(names, ", "));
  }
  if (choice.subject && pick.serde != registry_name) {
    return fail(Fault::Invalid, "only registry takes a subject, and this serde is {}", pick.serde);
  }
  if (pick.serde == registry_name && !has_registry) {
    return fail(Fault::Invalid, "the registry serde needs a registry: add --registry URL");
  }
  if (!choice.schema) return pick;
  if (!needs_file(pick.serde)) {
    return fail(Fault::Invalid, "only avro and protobuf take a schema file, and this serde is {}",
                pick.serde);
  }
  pick.schema = SLUICE_TRY(load_schema(pick.serde, *choice.schema, rule.proto_paths));
  return pick;
}

}  // namespace

class Catalog::State {
 public:
  struct Entry {
    std::vector<std::string> topics;
    Side side;
    Pick pick;
  };

  /// The first rule's pick, or the one that the topic's name implies.
  [[nodiscard]] std::optional<Pick> configured(const std::string& topic, Side side) const {
    const auto fits = [&](const std::string& glob) { return glob_matches(glob, topic); };
    for (const Entry& entry : entries) {
      if (entry.side == side && std::ranges::any_of(entry.topics, fits)) return entry.pick;
    }
    if (topic == offsets_topic) return Pick{std::string(offsets_name)};
    return std::nullopt;
  }

  /// The request's pick, or else the `configured` one.
  [[nodiscard]] Result<std::optional<Pick>> chosen(const std::string& topic, Side side) const {
    const std::optional<Pick>& wish = side == Side::Key ? asked_key : asked_value;
    auto rule = configured(topic, side);
    if (!wish || (rule && rule->serde == wish->serde && !wish->subject && !wish->schema))
      return rule;
    if (needs_file(wish->serde) && !wish->schema) return fail(no_file(wish->serde));
    return wish;
  }

  /// The `chosen` pick, or else `registry` if the registry lists the topic's subject. With neither,
  /// the serde is `string`.
  [[nodiscard]] Result<std::optional<Pick>> pick(const std::string& topic, Side side) const {
    if (auto fixed = SLUICE_TRY(chosen(topic, side))) return fixed;
    if (!schemas) return std::nullopt;
    const auto subjects = schemas->subjects();
    if (!subjects) {
      return fail(subjects.error().within(formatted("choosing the {} serde", name_of(side))));
    }
    if (!is_listed(**subjects, own_subject(topic, side))) return std::nullopt;
    return Pick{std::string(registry_name)};
  }

  /// Like `pick`, but also finds a subject that the registry's list leaves out. This costs a
  /// request for each topic, so reads do without it.
  [[nodiscard]] Result<std::optional<Pick>> pick_surely(const std::string& topic, Side side) const {
    auto listed = SLUICE_TRY(pick(topic, side));
    if (listed || !schemas) return listed;
    const Result<bool> exists = schemas->has_subject(own_subject(topic, side));
    // A login that is limited to some subjects is refused the others, whether or not they exist.
    if (!exists && exists.error().fault != Fault::Denied) return fail(exists.error());
    if (!exists.value_or(false)) return listed;
    return Pick{std::string(registry_name)};
  }

  [[nodiscard]] SerdePtr serde(const std::optional<Pick>& pick, const std::string& topic, Side side,
                               schema::Style style) const {
    if (!pick) return string_serde();
    if (pick->schema) return schema_serde(pick->serde, pick->schema, style);
    return pick->serde == registry_name
               ? registry_serde(schemas, style, Outage::Fails, subject_of(pick, topic, side))
               : find(pick->serde);
  }

  [[nodiscard]] Error no_subject(const std::string& subject, Side side,
                                 const SubjectHints& hints) const {
    std::vector<std::string> known;
    if (const auto subjects = schemas->subjects())
      std::ranges::copy_if(**subjects, std::back_inserter(known), hints.visible);
    const bool by_flag = hints.option.empty();
    std::string advice = by_flag ? formatted("--{}-subject", name_of(side)) : hints.option;
    if (const auto near = near_name(subject, known)) {
      advice += formatted(" ({} is close)", *near);
    } else if (by_flag) {
      advice += " (`sluice schemas` lists them)";
    }
    return {Fault::NotFound,
            formatted("the registry has no subject {}: name one with {}", subject, advice)};
  }

  std::vector<Entry> entries;
  std::optional<Pick> asked_key;
  std::optional<Pick> asked_value;
  /// Null with no registry.
  std::shared_ptr<RegistrySchemas> schemas;
};

Result<Catalog> Catalog::make(const std::vector<Rule>& rules,
                              std::shared_ptr<const registry::RegistryClient> registry) {
  auto state = std::make_shared<State>();
  for (const Rule& rule : rules) {
    for (const Side side : {Side::Key, Side::Value}) {
      const SerdeChoice& choice = side == Side::Key ? rule.key : rule.value;
      auto pick = check(choice, rule, registry != nullptr);
      if (!pick) return fail(pick.error().within(choice.origin));
      if (!*pick) continue;
      if (needs_file((*pick)->serde) && !choice.schema) {
        return fail(no_file((*pick)->serde).within(choice.origin));
      }
      state->entries.push_back({rule.topics, side, **std::move(pick)});
    }
  }
  if (registry) state->schemas = std::make_shared<RegistrySchemas>(std::move(registry));
  return Catalog(std::move(state));
}

void Catalog::inherit(const Catalog& earlier) const {
  if (state_->schemas && earlier.state_->schemas)
    state_->schemas->inherit(*earlier.state_->schemas);
}

Result<Catalog> Catalog::with(const SerdeChoice& key, const SerdeChoice& value) const {
  auto state = std::make_shared<State>(*state_);
  for (const auto& [choice, asked] :
       {std::pair(&key, &state->asked_key), {&value, &state->asked_value}}) {
    auto pick = check(*choice, {}, state->schemas != nullptr);
    if (!pick)
      return fail(choice->origin.empty() ? pick.error() : pick.error().within(choice->origin));
    if (*pick) *asked = *std::move(pick);
  }
  return Catalog(std::move(state));
}

Result<ReadSerde> Catalog::reader(const std::string& topic, Side side, schema::Style style) const {
  const auto pick = SLUICE_TRY(state_->pick(topic, side));
  return ReadSerde{.serde = state_->serde(pick, topic, side, style), .chosen = pick.has_value()};
}

Result<SerdePtr> Catalog::own(const std::string& topic, Side side, schema::Style style) const {
  const auto pick = SLUICE_TRY(state_->chosen(topic, side));
  if (pick && pick->serde != registry_name) return state_->serde(pick, topic, side, style);
  SerdePtr registry = state_->schemas ? registry_serde(state_->schemas, style, Outage::Passes,
                                                       subject_of(pick, topic, side))
                                      : nullptr;
  return pick ? registry : std::make_shared<AutoSerde>(std::move(registry));
}

Result<SerdePtr> Catalog::writer(const std::string& topic, Side side,
                                 const SubjectHints& hints) const {
  const auto pick = SLUICE_TRY(state_->pick_surely(topic, side));
  if (pick && pick->serde == registry_name) {
    const std::string subject = subject_of(pick, topic, side);
    if (auto writer = SLUICE_TRY(state_->schemas->writer(subject))) return *std::move(writer);
    return fail(state_->no_subject(subject, side, hints));
  }
  SerdePtr serde = state_->serde(pick, topic, side, {});
  schema::Warnings none;
  if (serde->traits().read_only) return fail(serde->encode("", none).error());
  return serde;
}

Result<std::vector<std::string>> Catalog::offered(const std::string& topic, Side side) const {
  const auto pick = SLUICE_TRY(state_->pick_surely(topic, side));
  std::vector<std::string> names{std::string(state_->serde(pick, topic, side, {})->name())};
  const auto offer = [&](std::string_view name) {
    if (name != names.front()) names.emplace_back(name);
  };
  if (state_->schemas) {
    const auto subjects = SLUICE_TRY(state_->schemas->subjects());
    if (is_listed(*subjects, own_subject(topic, side)) ||
        std::ranges::any_of(*subjects, is_record_named)) {
      offer(registry_name);
    }
  }
  std::ranges::for_each(built_in_names(topic), offer);
  return names;
}

std::vector<std::string> built_in_names(const std::string& topic) {
  std::vector<std::string> names;
  for (const SerdePtr& serde : built_in()) {
    if (serde->name() != offsets_name || topic == offsets_topic) names.emplace_back(serde->name());
  }
  return names;
}

Result<schema::CodecPtr> compile_schema_file(const Rule& rule, Side side) {
  const auto pick = SLUICE_TRY(check(side == Side::Key ? rule.key : rule.value, rule, true));
  return pick && pick->schema ? pick->schema->codec : nullptr;
}

}  // namespace sluice::serde
