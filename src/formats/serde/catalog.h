#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/registry/registry.h"
#include "formats/schema/codec.h"
#include "formats/serde/serde.h"
#include "sluice/result.h"

namespace sluice::serde {

/// What a user fixed for keys, or for values. Any of it may be left open.
struct SerdeChoice {
  std::optional<std::string> serde;
  /// `FILE.avsc` or `FILE.proto[:Message]`. It implies the serde.
  std::optional<std::string> schema;
  /// The subject to write with. It implies `registry`.
  std::optional<std::string> subject;
  /// Where it was chosen, for errors: "--value-serde" or "sluice.yaml, line 7".
  std::string origin;
};

/// The choices for the topics that fit any of the globs.
struct Rule {
  std::vector<std::string> topics;
  SerdeChoice key;
  SerdeChoice value;
  /// Where `.proto` imports are looked for.
  std::vector<std::string> proto_paths;
};

/// A serde for reading.
struct ReadSerde {
  SerdePtr serde;
  /// False when it is only the default.
  bool chosen = false;
};

/// What the refusal of a missing subject may suggest.
struct SubjectHints {
  /// How its reader names a subject. By default, the command line's flag.
  std::string option;
  /// Whether its reader may know of a subject.
  std::function<bool(const std::string&)> visible = [](const std::string&) { return true; };
};

/// Says which serdes a topic has. Cheap to copy, and safe to share between threads.
class Catalog {
 public:
  /// Checks the rules and compiles their schema files. For each side, the first rule that fits a
  /// topic and makes a choice wins. `registry` may be null, and is not asked yet.
  static Result<Catalog> make(const std::vector<Rule>& rules,
                              std::shared_ptr<const registry::RegistryClient> registry);

  /// Takes the registry's schemas that `earlier` knows. Both have the same registry.
  void inherit(const Catalog& earlier) const;

  /// The same, with a request's choices in front of the rules for every topic. It shares the cache
  /// of schemas. To name the serde that a rule has already is to take that rule's schema or
  /// subject.
  [[nodiscard]] Result<Catalog> with(const SerdeChoice& key, const SerdeChoice& value) const;

  /// The serde that a rule chooses, or else the preselected one.
  [[nodiscard]] Result<ReadSerde> reader(const std::string& topic, Side side,
                                         schema::Style style = {}) const;

  /// The serde that a rule chooses, or else a `Detector`. It does not ask the registry now, and a
  /// record whose schema cannot be had later is one that it cannot read, and no error.
  [[nodiscard]] Result<SerdePtr> own(const std::string& topic, Side side,
                                     schema::Style style = {}) const;

  /// What `reader` chooses, ready to encode: `registry` is bound to its subject's latest version as
  /// of this call. A serde that only reads is refused.
  [[nodiscard]] Result<SerdePtr> writer(const std::string& topic, Side side,
                                        const SubjectHints& hints = {}) const;

  /// The names of the serdes that apply to a topic. The one that `reader` gives is first.
  [[nodiscard]] Result<std::vector<std::string>> offered(const std::string& topic, Side side) const;

 private:
  class State;
  explicit Catalog(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// The serdes that need no schema and apply to a topic.
std::vector<std::string> built_in_names(const std::string& topic);

/// The schema file that a rule names for a side. Null when it names none.
Result<schema::CodecPtr> compile_schema_file(const Rule& rule, Side side);

}  // namespace sluice::serde
