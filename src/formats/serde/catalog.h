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

/// The serde, schema file and subject that a user chose for keys, or for values. All are optional.
struct SerdeChoice {
  std::optional<std::string> serde;
  /// `FILE.avsc` or `FILE.proto[:Message]`. It implies the serde.
  std::optional<std::string> schema;
  /// The subject to write with. It implies `registry`.
  std::optional<std::string> subject;
  /// Where it was chosen, for errors: "--value-serde" or "sluice.yaml, line 7".
  std::string origin;
};

/// An entry of the configuration: the serdes of the topics that match any of its globs.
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
  /// False when nothing chose a serde, so that it is `string` by default.
  bool chosen = false;
};

/// What the refusal of a missing subject may suggest.
struct SubjectHints {
  /// The option by which the user can name a subject. By default, the command line's flag.
  std::string option;
  /// Whether the user may be told that a subject exists.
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

  /// A catalog in which a request's choices come before the rules, for every topic. It shares the
  /// cache of schemas. A choice that names only a rule's serde takes that rule's schema or subject.
  [[nodiscard]] Result<Catalog> with(const SerdeChoice& key, const SerdeChoice& value) const;

  /// The serde that a rule chooses, else `registry` if the topic has a subject, else `string`.
  [[nodiscard]] Result<ReadSerde> reader(const std::string& topic, Side side,
                                         schema::Style style = {}) const;

  /// The serde that a rule chooses, or else an `AutoSerde`. This call does not ask the registry. A
  /// record whose schema cannot be fetched later gives no text, and is no error.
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
