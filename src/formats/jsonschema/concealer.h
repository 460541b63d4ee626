#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/parser.h"

namespace sluice::jsonschema {

struct ValidationPlan;
struct Subschema;

/// What a JSON Schema's codec also inherits.
class Planned {
 public:
  virtual ~Planned() = default;

  /// Null when everything fits. It lasts as long as the codec.
  [[nodiscard]] virtual const ValidationPlan* plan() const = 0;
};

/// Chooses what stands for a hidden field. It is never shown what was there. For one thread.
class JsonSchemaConcealer {
 public:
  /// Into a member, or with an `index` that is not negative, into an element.
  struct Step {
    std::string_view name;
    std::int64_t index = -1;
  };

  /// `plan` may be null, and has to outlive it.
  explicit JsonSchemaConcealer(const ValidationPlan* plan);

  /// The JSON of the first of these that the field at the end of `way` may hold: the string `text`,
  /// null, its first `enum` value, and the least value of each of its types. It passes over
  /// `passed` of them while there are more. The result lasts until the next call.
  ///
  /// What else the document holds may still rule a choice out, which `is_valid` tells.
  std::optional<std::string_view> choose(std::span<const Step> way,
                                         std::optional<std::string_view> text, unsigned passed);

  /// Whether any branch of the schema requires the member at the end of `way`, or gives that
  /// element a place of its own or counts it in `minItems`.
  bool needs(std::span<const Step> way);

  bool is_valid(std::string_view document);

 private:
  struct Blank {
    std::string json;
    json::Parser parser;
    std::optional<json::Node> value;
  };

  /// Also adds the schemas that it meets at the end of `way` to `met_`.
  bool admits(const Subschema* schema, std::span<const Step> way, json::Node value, unsigned depth);
  bool admits(std::span<const Step> way, json::Node value);
  bool needs(const Subschema* schema, std::span<const Step> way, unsigned depth);
  const std::deque<Blank>& blanks_of(const Subschema& schema);

  const ValidationPlan* plan_;
  std::map<const Subschema*, std::deque<Blank>> blanks_;
  std::vector<const Subschema*> met_;
  std::size_t steps_left_ = 0;
  json::Parser parser_;
  std::string json_;
};

}  // namespace sluice::jsonschema
