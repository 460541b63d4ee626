#include "engine/script/script.h"

#include <utility>

#include "base/core/units.h"
#include "base/text/utf8.h"
#include "engine/script/channel.h"
#include "engine/script/limits.h"
#include "engine/script/process.h"
#include "engine/script/script_record.h"

namespace sluice::script {
namespace {

/// A batch of this many bytes fits a socket's buffer, and a core's cache.
constexpr std::size_t batch_size = 160 * kib;

}  // namespace

Result<std::shared_ptr<const Script>> Script::compile(std::string body) {
  if (!text::is_utf8(body)) return fail(Fault::Invalid, "the script is not UTF-8");
  if (const std::size_t characters = text::count_code_points(body); characters > max_characters) {
    return fail(Fault::Limit, "a script takes at most {} characters, and this one has {}",
                format_count(max_characters), format_count(characters));
  }
  const std::atomic<bool> never = false;
  SLUICE_TRY(Process::start(body, never));
  RecordReads reads = reads_of(body);
  return std::make_shared<const Script>(std::move(body), std::move(reads));
}

Runner::Runner(std::shared_ptr<const Script> script, const std::atomic<bool>& stop)
    : script_(std::move(script)), stop_(stop) {}

Runner::~Runner() = default;

void Runner::clear() {
  if (sent_ && process_ && !process_->skip(waiting_)) process_.reset();
  batch_.clear();
  if (batch_.capacity() > 16 * batch_size) batch_.shrink_to_fit();
  waiting_ = 0;
  sent_ = false;
}

Result<> Runner::add(record::RecordView& record) {
  SLUICE_TRY(append_record(batch_, record, script_->reads));
  ++waiting_;
  return {};
}

bool Runner::full() const {
  return waiting_ == channel::most_records || batch_.size() >= batch_size;
}

Result<bool> Runner::verdict() {
  Result<bool> passed = ask();
  if (passed) return passed;
  process_.reset();
  clear();
  // A worker's failure crosses as plain text, with whatever the script threw after the first colon.
  const std::string_view told = passed.error().message;
  if (!told.contains(':')) return passed;
  return fail(passed.error().with(ErrorField::Code, told.substr(0, told.find(':'))));
}

Result<bool> Runner::ask() {
  if (!std::exchange(sent_, true)) {
    if (!process_) process_ = SLUICE_TRY(Process::start(script_->body, stop_));
    SLUICE_TRY(process_->send(batch_));
  }
  --waiting_;
  return process_->answer();
}

}  // namespace sluice::script
