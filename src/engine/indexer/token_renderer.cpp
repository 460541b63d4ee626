#include "engine/indexer/token_renderer.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/json/path/syntax.h"
#include "engine/filter/target.h"
#include "engine/index/words.h"
#include "engine/record/record.h"
#include "engine/scan/inspector.h"
#include "engine/spill/packing.h"
#include "formats/serde/registry_serde.h"
#include "formats/serde/schema_serde.h"

namespace sluice::indexer {
namespace {

using record::Payload;
using scan::PayloadFormat;
using serde::Side;
using Part = filter::Target::Part;

/// It keeps a span of small records from having a great many.
constexpr std::size_t weight_of_a_record = 200;

/// What is indexed of the keys, or of the values.
struct SidePlan {
  bool whole = false;
  std::vector<json::Path> paths;
  std::shared_ptr<json::Projection> growing = std::make_shared<json::Projection>();
  record::ProjectionPtr projection = growing;
};

struct SchemaNames {
  std::string text;
  /// How often the words had been forgotten when these were last added.
  std::uint64_t added_after = 0;
};

class TokenRenderer final : public scan::Renderer {
 public:
  TokenRenderer(std::span<const filter::Target> fields, std::uint32_t weight_between_starts)
      : weight_between_starts_(weight_between_starts), all_headers_(fields.empty()) {
    key_.whole = value_.whole = fields.empty();
    for (const filter::Target& field : fields) {
      SidePlan& side = field.part == Part::Key ? key_ : value_;
      if (field.part == Part::Header) {
        headers_.push_back(field.header);
      } else if (!field.path || field.path->syntax().query.segments.empty()) {
        side.whole = true;
      } else {
        side.paths.push_back(*field.path);
        field.path->add_reads(*side.growing, /*reads_selected=*/true);
      }
    }
  }

  Result<> render(record::RecordView& record, std::string& out) override {
    const std::size_t weight = weight_of_a_record + record.key().bytes().value_or("").size() +
                               record.value().bytes().value_or("").size();
    RecordRow row{.offset = record.offset(),
                  .timestamp = record.timestamp(),
                  .partition = record.partition(),
                  .leader_epoch = record.leader_epoch(),
                  .weight = static_cast<std::uint32_t>(weight)};
    // By chance, so that it depends on neither the batches nor the workers.
    const std::uint64_t chance = static_cast<std::uint64_t>(row.offset) * 0x9E3779B97F4A7C15 >> 32U;
    row.may_start_span = (chance * weight_between_starts_ >> 32U) < weight;
    if (row.may_start_span || out.empty()) {
      words_.forget();
      ++forgettings_;
    }

    has_field_ = false;
    const Result<> added = add_record(record, row);
    row.has_field = has_field_;
    const std::span<const index::WordToken> tokens = words_.take();
    if (!added && added.error().fault != Fault::Limit) return added;
    row.must_scan =
        !added || is_withheld(record, record.key()) || is_withheld(record, record.value());
    row.token_count = static_cast<std::uint32_t>(tokens.size());
    spill::pack(out, row);
    out.append(reinterpret_cast<const char*>(tokens.data()), tokens.size_bytes());
    return {};
  }

 private:
  static bool is_withheld(const record::RecordView& record, Payload& payload) {
    if (!record.masked() || !payload.traits().verbatim) return false;
    const auto decoded = payload.decode();
    return !decoded || (!(*decoded)->note.empty() && (*decoded)->note != serde::repaired_note);
  }

  Result<> add_record(record::RecordView& record, RecordRow& row) {
    row.key_format = SLUICE_TRY(add_side(key_, record.key(), Side::Key));
    row.value_format = SLUICE_TRY(add_side(value_, record.value(), Side::Value));
    row.key_schema = record.key().schema_id().value_or(-1);
    row.value_schema = record.value().schema_id().value_or(-1);
    // A wanted key is spelt by each schema, and a later read could not find this one again.
    if (row.key_schema < 0 && row.key_format == PayloadFormat::Json &&
        record.key().traits().projects &&
        SLUICE_TRY(record.key().decode())->serde == serde::registry_name)
      row.key_format = PayloadFormat::Partial;

    if (!all_headers_ && headers_.empty()) return {};
    for (const auto& [name, value] : SLUICE_TRY(record.headers())) {
      if (all_headers_) words_.add_stored(name);
      if (!value || !(all_headers_ || std::ranges::contains(headers_, name))) continue;
      words_.add_stored(*value);
      has_field_ = true;
    }
    return {};
  }

  Result<PayloadFormat> add_side(const SidePlan& plan, Payload& payload, Side side) {
    if (!payload.bytes() || (!plan.whole && plan.paths.empty())) return PayloadFormat::Plain;
    has_field_ = has_field_ || plan.whole;
    if (!SLUICE_TRY(plan.whole ? add_values(payload) : add_paths(plan, payload))) {
      words_.add_stored(SLUICE_TRY(payload.decode())->text.value_or(""));
      if (payload.traits().escapes) words_.add_stored(*payload.bytes());
    }
    return inspector_.of_tested(payload, side, /*chosen=*/false);
  }

  /// Half of a decoded record is its schema's names, which need adding only once. False if all of
  /// the text has to be indexed.
  Result<bool> add_values(Payload& payload) {
    if (!payload.traits().projects) return false;
    SLUICE_TRY(payload.skim(values_, Payload::For::Output));
    const serde::CompiledSchema* const schema = payload.schema();
    if (schema == nullptr || payload.part(Payload::For::Output).empty()) return false;
    words_.add_stored(payload.part(Payload::For::Output));
    const auto [entry, is_new] = names_.try_emplace(schema->serial);
    if (is_new) entry->second.text = schema->codec->text_between_values();
    if (std::exchange(entry->second.added_after, forgettings_) != forgettings_)
      words_.add_stored(entry->second.text);
    return true;
  }

  /// False if all of the text has to be indexed. That is so when a search for a path could find
  /// something else there, or warn of it: in an array, in broken JSON, or in JSON within a string.
  Result<bool> add_paths(const SidePlan& plan, Payload& payload) {
    const auto root = SLUICE_TRY(payload.json(plan.projection, Payload::For::Output));
    if (!root || root->kind() != json::Kind::Object) return false;
    bool has_all = true;
    for (const json::Path& path : plan.paths) {
      bool found = false;
      SLUICE_TRY(path.any_of(*root, scratch_, [&](json::Node node) {
        words_.add_stored(node.text());
        found = has_field_ = true;
        return false;
      }));
      has_all = has_all && found;
    }
    // The decode is what tells a masked record's schema.
    const std::string_view text = has_all && !payload.traits().verbatim
                                      ? ""
                                      : SLUICE_TRY(payload.decode())->text.value_or("");
    return has_all || !text.contains("\\\"");
  }

  const scan::FormatInspector inspector_ = scan::FormatInspector::of_everything();
  const std::uint32_t weight_between_starts_;
  SidePlan key_;
  SidePlan value_;
  const bool all_headers_;
  std::vector<std::string> headers_;
  json::PathScratch scratch_;
  index::WordReader words_;
  std::uint64_t forgettings_ = 1;
  const record::ProjectionPtr values_ =
      std::make_shared<json::Projection>(json::Projection::of_values());
  /// By each schema's serial number.
  std::map<std::uint64_t, SchemaNames> names_;
  /// Of the record that is being rendered.
  bool has_field_ = false;
};

}  // namespace

Result<std::unique_ptr<scan::Renderer>> token_renderer(std::span<const std::string> fields,
                                                       std::uint32_t weight_between_starts) {
  std::vector<filter::Target> targets;
  for (const std::string& field : fields)
    targets.push_back(SLUICE_TRY(filter::Target::parse(field)));
  return std::make_unique<TokenRenderer>(targets, weight_between_starts);
}

}  // namespace sluice::indexer
