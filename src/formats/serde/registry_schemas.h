#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "formats/registry/registry.h"
#include "formats/serde/schema_finder.h"
#include "formats/serde/schema_serde.h"
#include "sluice/result.h"

namespace sluice::serde {

/// A marker names a record's schema: a zero and four bytes of id, or a one and sixteen of GUID.
inline constexpr std::size_t id_marker_size = 5;
inline constexpr std::size_t guid_marker_size = 17;

/// Compiles `schema`, fetching its references. `subject` chooses the Protobuf type to write.
Result<schema::CodecPtr> compile(const registry::RegistryClient& registry,
                                 const registry::RegisteredSchema& schema,
                                 const std::string& subject);

enum class SchemaUse {
  Reading,
  /// For the proxy's masks. A JSON Schema is compiled for validation, which reading does not need.
  /// A schema that cannot be understood is a miss, so an error always means that the registry gave
  /// no answer. The error comes at once whenever `find_or_miss` would not ask the registry.
  Rewriting,
};

/// A registry's schemas, each fetched and compiled once. Any number of threads may use it.
class RegistrySchemas {
 public:
  using Clock = std::chrono::steady_clock;

  /// What a marker stands for.
  struct Found {
    /// Null when the registry has no such schema, or its data cannot be read.
    CompiledSchemaPtr schema;
    /// Why `schema` is null, or else a note for every record, such as that fields are encrypted.
    std::string note;
    std::optional<std::int32_t> id;
    /// Its data starts with the indexes of a Protobuf message type.
    bool indexed = false;
    /// When to ask again.
    Clock::time_point expiry = Clock::time_point::max();
  };

  /// A schema that the registry lacks is asked for again after `miss_life`.
  explicit RegistrySchemas(std::shared_ptr<const registry::RegistryClient> registry,
                           Clock::duration miss_life = std::chrono::seconds(30));
  RegistrySchemas(std::shared_ptr<const registry::RegistryClient> registry, SchemaUse use);

  /// `marker` has one of the two forms. `subject` is that of the topic's keys or values, whether or
  /// not the registry has it, and decides which context an id belongs to. A schema that cannot be
  /// had or understood is an error.
  Result<Found> find(Bytes marker, const std::string& subject);

  /// Like `find`, but an error is a miss. Once the registry has been out of reach, a schema that is
  /// not known is a miss at once, until another call gets through or a pause has passed. The pause
  /// is many times as long as the failure took.
  Found find_or_miss(Bytes marker, const std::string& subject);

  /// Takes the schemas that `earlier` has compiled, so that a reload needs no answer from the
  /// registry. Both have the same registry and `SchemaUse`.
  void inherit(RegistrySchemas& earlier);

  /// The registry's subjects, sorted, and at most a few seconds old.
  Result<std::shared_ptr<const std::vector<std::string>>> subjects();

  /// Asks for the subject itself, as the list can lack aliases and be cut short.
  [[nodiscard]] Result<bool> has_subject(const std::string& subject) const;

  /// A serde that writes with the latest version. Nothing when there is no such subject. A subject
  /// with rules for writers is refused, as nothing here runs them.
  Result<std::optional<SerdePtr>> writer(const std::string& subject) const;

 private:
  struct Slot;

  /// The last failure to reach the registry, and when to try again.
  struct Trouble {
    std::string note;
    Clock::duration pause{};
    Clock::time_point retry;
  };

  /// The last failure, while the registry is being left alone. Otherwise the caller is the one to
  /// try again, and other threads do not wait for it.
  std::optional<std::string> reason_to_wait();
  void note_attempt(const Error* error, Clock::time_point began);
  std::shared_ptr<Slot> slot_of(Bytes marker, const std::string& subject);
  Result<Found> fetch(Bytes marker, const std::string& subject);
  Result<CompiledSchemaPtr> compile_once(const registry::RegisteredSchema& schema);

  const std::shared_ptr<const registry::RegistryClient> registry_;
  const Clock::duration miss_life_;
  SchemaUse use_ = SchemaUse::Reading;
  SchemaFinder finder_;

  std::mutex slots_mutex_;
  /// By marker and subject.
  std::map<std::string, std::shared_ptr<Slot>> slots_;
  std::size_t slots_since_sweep_ = 0;

  std::mutex compiled_mutex_;
  /// By all that decides what a schema means, so that the subjects of one context share it.
  std::map<std::string, CompiledSchemaPtr> compiled_;

  std::mutex trouble_mutex_;
  std::optional<Trouble> trouble_;

  std::mutex subjects_mutex_;
  std::shared_ptr<const std::vector<std::string>> subjects_;
  Clock::time_point subjects_expiry_;
};

}  // namespace sluice::serde
