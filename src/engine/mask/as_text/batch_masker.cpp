#include "engine/mask/as_text/batch_masker.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/mask/as_text/text_masker.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/registry_serde.h"
#include "kafka/protocol/record_writer.h"

namespace sluice::mask {
namespace {

using serde::SerdePtr;

std::size_t index_of_side(serde::Side side) { return side == serde::Side::Key ? 0 : 1; }

/// The serde of a record that is in the registry's framing, or one that is not.
SerdePtr serde_for(const SerdePtr& serde, bool framed) {
  const serde::AutoSerde* const automatic = serde->as_auto();
  if (automatic == nullptr) return serde;
  return framed ? automatic->framed() : serde::string_serde();
}

bool hides_key_type(const MaskPtr& mask) {
  PathAutomaton paths({&mask, 1}, serde::Side::Key);
  const PathAutomaton::State& type = paths.into_member(paths.root(), "type");
  return mask->key.whole || type.is_hidden() || !type.covering_scalar().empty();
}

}  // namespace

struct BatchMasker::Row {
  std::int64_t offset = 0;
  Reading reading;
  std::array<std::optional<std::int32_t>, 2> schema_ids;
  /// All that a value's serde is given of a masked key. It points into the stored batch.
  NullableBytes key_type;
};

/// Reads a masked key or value, which is stored as its text.
class BatchMasker::MaskedTextSerde final : public serde::Serde {
 public:
  MaskedTextSerde(const BatchMasker& masker, std::string_view name)
      : masker_(masker), name_(name) {}

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] serde::Traits traits() const override { return {.verbatim = true}; }

  [[nodiscard]] Result<serde::Decoded> decode(const serde::DecodeInput& input,
                                              serde::Scratch& /*scratch*/) const override {
    const Row& row = masker_.row(input.record->offset);
    const std::size_t index = index_of_side(input.side);
    return serde::Decoded{input.bytes, row.reading.withheld[index], row.schema_ids[index]};
  }

 private:
  const BatchMasker& masker_;
  std::string name_;
};

/// Reads a value that no mask covers, and whose layout goes by the type of its masked key.
class BatchMasker::KeyTypeSerde final : public serde::Serde {
 public:
  KeyTypeSerde(const BatchMasker& masker, SerdePtr plain)
      : masker_(masker), plain_(std::move(plain)) {}

  [[nodiscard]] std::string_view name() const override { return plain_->name(); }
  [[nodiscard]] serde::Traits traits() const override { return plain_->traits(); }

  [[nodiscard]] Result<serde::Decoded> decode(const serde::DecodeInput& input,
                                              serde::Scratch& scratch) const override {
    const wire::RawRecord record{.key = masker_.row(input.record->offset).key_type};
    return plain_->decode({input.bytes, input.side, &record}, scratch);
  }

 private:
  const BatchMasker& masker_;
  SerdePtr plain_;
};

/// Masks the keys, or the values, of a batch, and chooses the serdes that read the result.
class BatchMasker::Side {
 public:
  Side(const Masking& masking, serde::Side side, const SerdePtr& own, const SerdePtr& asked)
      : side_(side), own_{serde_for(own, false), serde_for(own, true)} {
    for (const MaskPtr& mask : masking.masks) {
      if (mask->part(side).any() && !masker_) masker_.emplace(masking.masks, side);
    }
    marker_hidden_ = hides_marker(masking.masks, side);
    is_auto_ = (masker_ ? own : asked)->as_auto() != nullptr;
    heeds_marker_ = own_[1]->name() == serde::registry_name;
    for (const bool framed : {false, true}) {
      as_value_[framed ? 1 : 0].value = serde_for(own, framed);
      allowed_[framed ? 1 : 0] = serde_for(own, framed)->name() == serde_for(asked, framed)->name();
    }
  }

  [[nodiscard]] bool is_masked() const { return masker_.has_value(); }

  /// The serde that reads the masked batch, in place of `plain`.
  [[nodiscard]] SerdePtr reader(const BatchMasker& batch, const SerdePtr& plain,
                                std::size_t framed) const {
    if (masker_) return std::make_shared<MaskedTextSerde>(batch, own_[framed]->name());
    const bool keyed =
        side_ == serde::Side::Value && batch.shows_key_type_ && plain->reads_key_type();
    return keyed ? std::make_shared<KeyTypeSerde>(batch, plain) : serde_for(plain, framed != 0);
  }

  /// The serdes by which a `Sieve` may read the stored value. Null if it has to be masked.
  [[nodiscard]] const serde::Serdes* for_sieve(const wire::RawRecord& record) const {
    if (!masker_ || marker_hidden_ || !record.value) return nullptr;
    const std::size_t framed = is_auto_ && serde::SerdePicker::is_framed(record, side_) ? 1 : 0;
    return allowed_[framed] ? &as_value_[framed] : nullptr;
  }

  /// Puts the masked text, which lasts until the next call, in place of `bytes`. It gives 1 when
  /// they are read as framed, and else 0.
  std::size_t mask(NullableBytes& bytes, const wire::RawRecord& record, Row& row) {
    if (!bytes) return 0;
    const serde::DecodeInput input{*bytes, side_, marker_hidden_ && !masker_ ? nullptr : &record};
    if (!masker_) return is_auto_ && serde::AutoSerde::is_framed(input) ? 1 : 0;

    using enum TextMasker::Refusal;
    std::size_t framed = 0;
    std::optional<TextMasker::Refusal> refusal;
    if (masker_->hides_all()) {
      // The framing is hidden along with the rest.
      framed = allowed_[0] ? 0 : 1;
    } else if (marker_hidden_ && heeds_marker_ && has_marker(record.headers, side_)) {
      // Whether and how it decodes would tell which schema the hidden header names.
      framed = 1;
      refusal = Unreadable;
    } else if (is_auto_ && serde::AutoSerde::is_framed(input)) {
      framed = 1;
    }
    if (!allowed_[framed]) refusal = OtherSerde;
    const auto label = refusal ? masker_->withhold(*refusal)
                               : masker_->mask(*own_[framed], input, row.reading.hits);
    row.reading.withheld[index_of_side(side_)] = label.note;
    row.schema_ids[index_of_side(side_)] = label.schema_id;
    bytes = masker_->text();
    return framed;
  }

 private:
  serde::Side side_;
  /// The topic's own serde for a record that is not framed, and for one that is.
  std::array<SerdePtr, 2> own_;
  std::array<serde::Serdes, 2> as_value_;
  /// For each of `own_`, whether it is the serde that the reader asked for.
  std::array<bool, 2> allowed_{};
  bool is_auto_ = false;
  bool heeds_marker_ = false;
  /// A mask covers the header that names this side's schema.
  bool marker_hidden_ = false;
  std::optional<TextMasker> masker_;
};

BatchMasker::BatchMasker(std::shared_ptr<const Masking> masking, const serde::Serdes& asked,
                         const serde::Serdes& shown, std::unique_ptr<Sieve> sieve)
    : masking_(std::move(masking)),
      key_(std::make_unique<Side>(*masking_, serde::Side::Key, masking_->own.key, asked.key)),
      value_(
          std::make_unique<Side>(*masking_, serde::Side::Value, masking_->own.value, asked.value)),
      shows_key_type_(key_->is_masked() && masking_->own.key->reads_key_type() &&
                      std::ranges::none_of(masking_->masks, hides_key_type)),
      headers_(masking_->masks),
      sieve_(std::move(sieve)) {
  for (const std::size_t key : {0U, 1U}) {
    for (const std::size_t value : {0U, 1U}) {
      const auto readers = [&](const serde::Serdes& plain) {
        return serde::Serdes{key_->reader(*this, plain.key, key),
                             value_->reader(*this, plain.value, value)};
      };
      serdes_[key][value] = readers(asked);
      shown_[key][value] = readers(shown);
    }
  }
}

BatchMasker::~BatchMasker() = default;

const BatchMasker::Row& BatchMasker::row(std::int64_t offset) const {
  for (const std::size_t near : {last_row_, last_row_ + 1}) {
    if (near < rows_.size() && rows_[near].offset == offset) return rows_[last_row_ = near];
  }
  const auto found = std::ranges::lower_bound(rows_, offset, {}, &Row::offset);
  last_row_ = static_cast<std::size_t>(found - rows_.begin());
  return *found;
}

const BatchMasker::Reading& BatchMasker::reading(std::int64_t offset) const {
  return row(offset).reading;
}

void BatchMasker::forget() {
  std::vector<Row>().swap(rows_);
  std::string().swap(batch_);
  std::string().swap(stored_headers_);
}

BatchMasker::Masked BatchMasker::mask(const wire::BatchHeader& header, Bytes records,
                                      std::int64_t from, std::int64_t to) {
  rows_.clear();
  batch_.clear();
  batch_.reserve(records.size() + buffer_padding);
  // Each record has its own time already.
  wire::BatchHeader written{.base_offset = header.base_offset,
                            .last_offset_delta = header.last_offset_delta,
                            .base_timestamp = header.base_timestamp};
  Result<> damage;
  std::size_t any_key = 0;
  std::size_t any_value = 0;
  wire::RecordReader reader(header, records);
  for (wire::RawRecord raw; reader.next(raw) && raw.offset < to;) {
    if (raw.offset < from) continue;
    Row& row = rows_.emplace_back(raw.offset);
    const serde::Serdes* const own = sieve_ ? value_->for_sieve(raw) : nullptr;
    if (own != nullptr && sieve_->rules_out(raw, *own)) {
      row.reading = {.serdes = &serdes_[0][0], .shown = &shown_[0][0], .ruled_out = true};
      const Bytes no_headers("\0", 1);
      wire::append_record(written, {raw.offset, raw.timestamp, {}, "{}", no_headers}, batch_);
      ++written.record_count;
      continue;
    }
    const Result<bool> covered = headers_.mask(raw.headers, row.reading.hits);
    if (!covered) {
      damage = fail(covered.error());
      break;
    }
    NullableBytes key = raw.key;
    NullableBytes value = raw.value;
    const std::size_t key_framed = key_->mask(key, raw, row);
    if (shows_key_type_ && key && row.reading.withheld[0].empty())
      row.key_type = raw.key->substr(0, sizeof(std::int16_t));
    if (key_->is_masked()) raw.key = row.key_type;
    const std::size_t value_framed = value_->mask(value, raw, row);
    row.reading.serdes = &serdes_[key_framed][value_framed];
    row.reading.shown = &shown_[key_framed][value_framed];
    any_key |= key_framed;
    any_value |= value_framed;
    const Bytes headers =
        *covered ? wire::store_headers(headers_.headers(), stored_headers_) : raw.headers;
    wire::append_record(written, {raw.offset, raw.timestamp, key, value, headers}, batch_);
    ++written.record_count;
  }
  return {written, batch_, &serdes_[any_key][any_value], damage ? reader.status() : damage};
}

}  // namespace sluice::mask
