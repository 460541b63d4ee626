#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/mask/field_walk.h"
#include "engine/mask/in_format/document_masker.h"
#include "formats/schema/concealer.h"
#include "formats/serde/schema_serde.h"

namespace sluice::mask {

/// Leads a binary format's concealer to the fields that `FieldWalk` would find in its JSON.
class PathGuide final : public schema::Guide {
 public:
  /// `walk` has to outlive the guide.
  explicit PathGuide(FieldWalk& walk) : walk_(walk) {}

  Next into_member(Place from, std::string_view name) override;
  Next into_element(Place from, std::int64_t index) override;
  Scalar into_scalar(Place from, std::optional<std::string_view> text) override;
  [[nodiscard]] bool removes(Place hidden) const override;
  std::optional<std::string_view> conceal(Place hidden,
                                          std::optional<std::string_view> text) override;

  /// The rules that have hidden something since the last call.
  HitSet take_hits() { return std::exchange(hits_, 0); }

 private:
  /// A place is the number of a state.
  [[nodiscard]] FieldWalk::State& state_at(Place place) const {
    return walk_.paths().numbered(place);
  }
  [[nodiscard]] FieldWalk::Rules rules_at(Place hidden) const;

  FieldWalk& walk_;
  HitSet hits_ = 0;
};

/// Masks the data of one schema through its codec's concealer, so that the result still fits the
/// schema. For one thread.
class SchemaMasker {
 public:
  /// `whole` is null unless a mask covers all of the data. It has to outlive the masker, as do
  /// `documents` and `guide`.
  SchemaMasker(serde::CompiledSchemaPtr schema, const Treatment* whole, DocumentMasker& documents,
               PathGuide& guide);

  /// Masks `data`. The result starts with `prefix`, such as the record's schema id.
  Rewritten mask(Bytes prefix, Bytes data, HitSet& hits);

 private:
  // These three append to `out_`. `mask_fields` gives false if the data needs no change.
  Result<bool> mask_fields(Bytes data, HitSet& hits);
  Result<> mask_whole(Bytes data);
  Result<> put_blank();

  serde::CompiledSchemaPtr schema_;
  const Treatment* whole_;
  DocumentMasker& documents_;
  PathGuide& guide_;
  serde::SchemaReader reader_;
  serde::Scratch scratch_;
  json::Parser parser_;
  /// At most one of the two concealers is set.
  std::unique_ptr<schema::Concealer> binary_;
  std::unique_ptr<schema::JsonConcealer> json_;
  /// The bytes that replace any wholly masked document. They are made on first use.
  std::optional<std::string> blank_;
  std::string out_;
};

}  // namespace sluice::mask
