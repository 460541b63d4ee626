#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "engine/produce/input.h"
#include "engine/produce/schema_fit.h"
#include "engine/produce/warner.h"
#include "formats/serde/serde.h"
#include "sluice/result.h"

namespace sluice::produce {

inline std::string_view side_name(serde::Side side) {
  return side == serde::Side::Key ? "key" : "value";
}

/// How a topic's keys, or its values, are written.
struct EncoderSettings {
  /// Gives the topic's serde. Called at most once, and only when there is text to encode.
  std::function<Result<serde::SerdePtr>()> serde = [] { return serde::string_serde(); };
  /// The user chose the serde for this write, so it holds even for text that another serde once
  /// read.
  bool chosen = false;
  /// Members that the schema lacks are left out, and not refused.
  bool lenient = false;
};

/// Turns the keys or the values of input records into bytes. Not thread-safe.
class Encoder {
 public:
  /// `settings` and `warner` have to outlive the encoder.
  Encoder(serde::Side side, const EncoderSettings& settings, Warner& warner, Wording wording)
      : side_(side),
        name_(side_name(side)),
        settings_(settings),
        warner_(warner),
        wording_(wording) {}

  [[nodiscard]] serde::Side side() const { return side_; }

  /// The serde from `EncoderSettings::serde`, which is looked up on first use.
  Result<const serde::Serde*> topic_serde();

  /// Gives a CSV row the types of the schema, if there is one. Its view lasts until the next call.
  Result<> apply_types(InputPayload& payload);

  /// The view points into `payload` or lasts until the next call.
  Result<NullableBytes> encode(const InputPayload& payload);

  /// Whether the last bytes are in a format that the user or the topic's own serde chose.
  [[nodiscard]] bool was_vouched_for() const { return vouched_for_; }

  /// Whether a serde that can refuse text has run so far. `string` refuses none.
  [[nodiscard]] bool has_validated() const { return has_validated_; }

 private:
  Result<const serde::Serde*> serde_for(const InputPayload& payload);
  /// Null unless `serde` is the topic's, and has a schema.
  SchemaFit* fit_for(const serde::Serde& serde);
  Result<std::string> encode_document(const serde::Serde& serde, std::string_view text);
  [[nodiscard]] Error refusal_of(std::span<const schema::UnknownMember> unknown_members,
                                 Error first) const;
  void compare_schemas(std::int32_t read_with, Bytes written);

  serde::Side side_;
  std::string_view name_;
  const EncoderSettings& settings_;
  Warner& warner_;
  Wording wording_;
  serde::SerdePtr topic_serde_;
  std::optional<SchemaFit> fit_;
  json::Parser parser_;
  std::string typed_;
  bool vouched_for_ = false;
  bool has_validated_ = false;
  bool told_of_size_ = false;
  bool told_of_bypass_ = false;
  std::set<std::pair<std::int32_t, std::int32_t>> told_of_schemas_;
  std::string bytes_;
  schema::Warnings warnings_;
};

}  // namespace sluice::produce
