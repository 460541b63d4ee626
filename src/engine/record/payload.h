#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/core/bytes.h"
#include "base/json/node.h"
#include "base/json/parser.h"
#include "base/json/projection.h"
#include "base/json/skimmer.h"
#include "formats/serde/serde.h"
#include "sluice/result.h"

namespace sluice::record {

/// A key or value after its serde.
struct DecodedText {
  /// Valid UTF-8. Absent for a null, which skips the serde.
  std::optional<std::string_view> text;
  /// The name of the serde that gave the text, or that a null would have gone through.
  std::string_view serde;
  /// The chosen serde could not read the bytes, so `string` did.
  bool fell_back = false;
  /// Why it fell back, or what the text leaves out. Usually empty.
  std::string_view note;
  std::optional<std::int32_t> schema_id;
};

using ProjectionPtr = std::shared_ptr<const json::Projection>;

/// A record's key or value, decoded and parsed on first use and only once. Its `RecordView` owns
/// it, and whatever it returns ends when that is reset. For one thread.
class Payload {
 public:
  /// The bytes as they are stored.
  [[nodiscard]] NullableBytes bytes() const { return bytes_; }

  /// Never null. Fails only when the serde could not tell whether the bytes are its own.
  Result<const DecodedText*> decode() {
    if (!decoded_) SLUICE_TRY(run_serde());
    return &content_;
  }

  /// The root of the decoded text, or nothing for a null and for text that is not JSON. Fails for
  /// JSON past the parser's limits.
  Result<std::optional<json::Node>> json();

  /// Who asks for a part. Each is quickest when it always gives the same projection.
  enum class For { Filter, Output };

  /// As `json`, but the members that `projection` drops may be missing.
  [[gnu::always_inline]] Result<std::optional<json::Node>> json(const ProjectionPtr& projection,
                                                                For asker) {
    Part& part = parts_[static_cast<std::size_t>(asker)];
    // The usual record is stored as valid JSON, and then needs no serde.
    if (traits_.verbatim && bytes_ && part.root == nullptr && !parsed_ && !not_json_ &&
        part.projection == projection && !projection->is_whole())
      part.root = part.skimmer->skim(*bytes_);
    if (part.root != nullptr && part.projection == projection) [[likely]]
      return json::Node(part.root);
    return parse_part(projection, asker);
  }

  /// The quick half of a filter's `json`, for the stored `text` of a record that is not loaded.
  /// Null unless that is valid JSON, and like what `json` has met. The loaded record is then void.
  const json::Token* skim_other(Bytes text, const ProjectionPtr& projection) {
    Part& part = parts_[static_cast<std::size_t>(For::Filter)];
    return part.projection == projection ? part.skimmer->skim(text) : nullptr;
  }

  /// Whether either `json` has found that the text is not JSON.
  [[nodiscard]] bool not_json() const { return not_json_; }

  /// For a serde that `projects`: checks the bytes, and decodes no more than `projection` keeps.
  Result<> skim(const ProjectionPtr& projection, For asker = For::Filter);

  /// After `skim` or `decode`: the schema that read the bytes, or null.
  [[nodiscard]] const serde::CompiledSchema* schema() const { return schema_; }

  /// Likewise the registry's id of that schema.
  [[nodiscard]] std::optional<std::int32_t> schema_id() const {
    return decoded_ ? content_.schema_id : schema_ != nullptr ? skimmed_id_ : std::nullopt;
  }

  /// The serde's note, if it has run: why it fell back, or what it left out. Usually empty.
  [[nodiscard]] std::string_view note() const { return note_; }
  /// Whether it has been decoded as text, with U+FFFD in place of bytes that are not UTF-8.
  [[nodiscard]] bool repaired() const {
    return decoded_ && (traits_.verbatim || content_.fell_back) && bytes_ &&
           content_.text->data() != bytes_->data();
  }
  [[nodiscard]] bool fell_back() const { return decoded_ && content_.fell_back; }

  /// After `skim`: the text of what it kept. Empty when `decode` has done the work.
  [[nodiscard]] std::string_view part(For asker = For::Filter) const {
    return parts_[static_cast<std::size_t>(asker)].text;
  }

  /// The chosen serde's traits, even when it fell back.
  [[nodiscard]] serde::Traits traits() const { return traits_; }

 private:
  friend class RecordView;

  /// The memory of a decode under a projection.
  struct Part {
    ProjectionPtr projection;
    serde::Scratch scratch;
    std::optional<json::Skimmer> skimmer;
    /// Of the current record, once they are known.
    std::string_view text;
    const json::Token* root = nullptr;
  };

  void reset(NullableBytes bytes, serde::Side side, const wire::RawRecord& record,
             const serde::Serde& serde) {
    bytes_ = bytes;
    side_ = side;
    record_ = &record;
    serde_ = &serde;
    traits_ = serde.traits();
    schema_ = nullptr;
    note_ = {};
    for (Part& part : parts_) {
      part.text = {};
      part.root = nullptr;
    }
    not_json_ = false;
    decoded_ = false;
    parsed_ = false;
  }

  Result<> run_serde();
  Result<std::optional<json::Node>> parse_part(const ProjectionPtr& projection, For asker);
  Part& part_for(const ProjectionPtr& projection, For asker);

  NullableBytes bytes_;
  serde::Side side_ = serde::Side::Value;
  const wire::RawRecord* record_ = nullptr;
  const serde::Serde* serde_ = nullptr;
  serde::Traits traits_;
  const serde::CompiledSchema* schema_ = nullptr;
  std::optional<std::int32_t> skimmed_id_;
  std::string_view note_;
  bool decoded_ = false;
  bool parsed_ = false;
  bool not_json_ = false;
  DecodedText content_;
  std::optional<json::Node> root_;
  serde::Scratch scratch_;
  serde::Scratch fallback_scratch_;
  json::Parser parser_;
  std::array<Part, 2> parts_;
};

}  // namespace sluice::record
