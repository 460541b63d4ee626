#include "proxy/chain/records/batch_editor.h"

#include "kafka/protocol/batch_builder.h"
#include "kafka/protocol/compression.h"
#include "kafka/protocol/record_writer.h"

namespace sluice::proxy {
namespace {

using namespace std::string_view_literals;

/// A commit marker. Its key is version 0 and the type "commit", and its value is version 0 and a
/// coordinator's epoch. An abort marker would end the range of a real transaction.
constexpr Bytes commit_key = "\0\0\0\1"sv;
constexpr Bytes commit_value = "\0\0\0\0\0\0"sv;

}  // namespace

void BatchEditor::copy(const wire::Batch& batch) {
  last_ = {batch.header, out_.size(), batch.header.last_offset()};
  out_ += batch.bytes;
}

void BatchEditor::begin(const wire::BatchHeader& header) {
  header_ = header;
  header_.record_count = 0;
  records_.clear();
}

void BatchEditor::add(const Record& record, const RecordVerdict* verdict) {
  wire::RawRecord raw{record.offset, record.timestamp, record.key, record.value,
                      record.stored_headers};
  if (verdict != nullptr && verdict->kind == RecordVerdict::Kind::Replace) {
    raw.key = verdict->key;
    raw.value = verdict->value;
    if (verdict->headers) raw.headers = wire::store_headers(*verdict->headers, headers_);
  }
  wire::append_record(header_, raw, records_);
  ++header_.record_count;
  offset_ = record.offset;
}

void BatchEditor::end() {
  if (header_.record_count == 0) return;
  const std::size_t at = out_.size();
  out_.append(wire::BatchHeader::size, '\0');
  wire::compress(header_.codec(), records_, out_);
  wire::seal_batch(header_, out_.data() + at, out_.size() - at);
  last_ = {header_, at, offset_};
}

std::string BatchEditor::finish_at(std::int64_t offset, std::int32_t leader_epoch) {
  const bool needs_marker = !last_ || last_->offset < offset;
  if (last_ && last_->header.last_offset() > last_->offset &&
      last_->header.last_offset() >= offset) {
    last_->header.last_offset_delta =
        static_cast<std::int32_t>(last_->offset - last_->header.base_offset);
    wire::seal_batch(last_->header, out_.data() + last_->at, out_.size() - last_->at);
  }
  if (needs_marker) {
    wire::BatchBuilder marker(
        {.leader_epoch = leader_epoch, .attributes = wire::BatchHeader::control_bit});
    marker.add(offset, -1, commit_key, commit_value);
    out_ += marker.finish();
  }
  return finish();
}

}  // namespace sluice::proxy
