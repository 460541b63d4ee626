#include "engine/produce/produce.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "engine/produce/backlog.h"
#include "formats/export/export.h"
#include "kafka/client/rate_limiter.h"
#include "kafka/client/topic_names.h"

namespace sluice::produce {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_wait = 50ms;
constexpr std::uint64_t records_per_tick = 256;
constexpr std::size_t preview_size = 256 * kib;
/// How long a cancelled write still waits for the records that it has queued.
constexpr auto grace = 1s;
/// How long records wait for the end of a stream while they are in order.
constexpr auto order_wait = 2s;
/// A time in seconds, or a date such as 20260101, comes before this.
constexpr Timestamp year_1971 = 31'536'000'000;
/// The limiter counts in whole units, so that a record costs this many of them.
constexpr std::uint64_t record_cost = 1'000'000;
/// How much of an overlong sleep the rate makes up for.
constexpr auto rate_slack = 10ms;

bool varies(const TypedText& typed) { return typed && typed->varies(); }

using Part = RefusedPart::Part;
using Doubt = RefusedPart::Doubt;

Part largest_part(const client::Outgoing& record) {
  const auto size_of = [](NullableBytes bytes) { return bytes.value_or("").size(); };
  std::size_t headers = 0;
  for (const auto& [name, value] : record.headers) headers += name.size() + size_of(value);
  if (size_of(record.value) >= std::max(size_of(record.key), headers)) return Part::Value;
  return size_of(record.key) >= headers ? Part::Key : Part::Headers;
}

/// The state of one call of `write`: a pass that checks the records, then one that sends them.
class WriteRun {
 public:
  WriteRun(const WriteRequest& request, client::Producer& producer, const WriteObserver& observer)
      : request_(request),
        producer_(producer),
        observer_(observer),
        warner_(observer.warn),
        keys_(serde::Side::Key, request.keys, warner_, request.wording),
        values_(serde::Side::Value, request.values, warner_, request.wording),
        guard_(request.topic, request.format_sources, request.wording),
        header_texts_(request.headers.size()),
        limiter_(request.rate.transform([](double rate) {
          return static_cast<std::uint64_t>(std::ceil(rate * record_cost));
        })) {}

  WriteOutcome run() {
    Result<> result = check().and_then(observer_.checked).and_then([this] {
      sending_ = true;
      return pass();
    });
    // The records before a bad line are still sent, and a failure among them comes first.
    Result<> settled = observer_.preview ? show() : settle();
    if (!settled && (result || !observer_.preview)) {
      result = std::move(settled);
      culprit_.reset();
    }
    WriteOutcome outcome{.taken = taken_, .deliveries = producer_.close()};
    if (result) return outcome;
    outcome.error = std::move(result).error();
    if (const auto number = outcome.deliveries.refused) {
      const auto* const streamed = std::get_if<StreamedRecords>(&request_.records);
      if (streamed != nullptr || std::get<TypedRecords>(request_.records).times > 1)
        outcome.error = outcome.error->within(
            formatted("{} {}", streamed != nullptr ? streamed->unit : "record", *number));
    }
    outcome.culprit = culprit_;
    if (taken_ > 0) outcome.deliveries.first_missing = first_missing(outcome.deliveries);
    return outcome;
  }

 private:
  std::uint64_t first_missing(const client::Deliveries& deliveries) {
    std::uint64_t first = std::max(last_taken_ + 1, current_.line);
    for (const auto other :
         {deliveries.first_missing, releasing_, backlog_ ? backlog_->first_left() : std::nullopt}) {
      first = std::min(first, other.value_or(first));
    }
    return first;
  }

  /// Goes through the records without sending them, if they can be had twice.
  Result<> check() {
    if (request_.partition)
      SLUICE_TRY(
          blame(Part::Partition, producer_.check({.partition = request_.partition, .key = ""})));
    if (const auto* const streamed = std::get_if<StreamedRecords>(&request_.records)) {
      streams_ = !streamed->feed->rewinds();
      if (streams_) return {};
      SLUICE_TRY(pass());
      streamed->feed->rewind();
      return {};
    }
    const auto& typed = std::get<TypedRecords>(request_.records);
    variables_ = start_;
    SLUICE_TRY(take_typed(typed));
    if (!varies(typed.value) && !varies(request_.key.value_or(std::nullopt)) &&
        std::ranges::none_of(request_.headers, varies, &TypedHeader::value)) {
      return {};
    }
    // Plain text can only be refused for its length, so checking the longest record is enough.
    if (!keys_.has_validated() && !values_.has_validated() && !guard_.has_validated()) {
      variables_.widen(typed.times);
      if (take_typed(typed)) return {};
    }
    return pass();
  }

  Result<> pass() {
    culprit_.reset();
    variables_ = start_;
    if (const auto* const typed = std::get_if<TypedRecords>(&request_.records)) {
      while (variables_.counter() < typed->times) {
        SLUICE_TRY(make_way());
        SLUICE_TRY(take_typed(*typed));
      }
      return {};
    }
    return take_input(std::get<StreamedRecords>(request_.records));
  }

  Result<> take_input(const StreamedRecords& streamed) {
    const Tick on_tick = [this] { return tick(0ms); };
    const auto input = streamed.open({*streamed.feed, on_tick, warner_, streamed.options});
    InputOffsets offsets;
    while (SLUICE_TRY(input->next(current_))) {
      const auto refuse = [&](const Error& error) {
        return fail(error.within(formatted("{} {}", streamed.unit, current_.line)));
      };
      const auto origin = offsets.note(current_);
      if (!origin) return refuse(origin.error());
      if ((streamed.stream || stopped_waiting_) && origin->late && current_.partition) {
        return refuse({Fault::Invalid,
                       streamed.stream
                           ? "a later record of its partition has been sent; without --stream, "
                             "records are put in their stored order first"
                           : "a later record of its partition has been sent; to have slow input "
                             "put in its stored order, save it as a file first"});
      }
      any_late_ |= origin->late;
      // A file's check has shown whether it is in order. Of a stream, only the end will.
      const bool waits =
          sending_ &&
          (streams_ ? current_.offset && !streamed.stream && !stopped_waiting_ : any_late_);
      if (waits && !backlog_) {
        backlog_.emplace(observer_.keep);
        if (streams_) wait_ends_ = Clock::now() + order_wait;
      }
      SLUICE_TRY(backlog_ ? stay_awake() : make_way());
      variables_.advance();
      const auto record = compose();
      if (!record) return refuse(record.error());
      SLUICE_TRY(backlog_ ? backlog_->add(*record, *origin) : deliver(*record));
    }
    return backlog_ ? release(on_tick) : Result<>();
  }

  Result<> release(const Tick& on_tick) {
    wait_ends_.reset();
    SLUICE_TRY(backlog_->sort(on_tick));
    while (const auto record = SLUICE_TRY(backlog_->next())) {
      releasing_ = record->number;
      SLUICE_TRY(make_way());
      SLUICE_TRY(deliver(*record));
      releasing_.reset();
    }
    return {};
  }

  /// Sends the backlog of a stream that is in order so far, since a stream such as `read --follow`
  /// may have no end.
  Result<> stop_waiting() {
    wait_ends_.reset();
    if (any_late_) {
      warner_.warn("the records are out of order, so they wait for the end of the input");
      return {};
    }
    stopped_waiting_ = true;
    SLUICE_TRY(release([this] { return tick(0ms); }));
    backlog_.reset();
    return {};
  }

  Result<> take_typed(const TypedRecords& typed) {
    variables_.advance();
    current_.reset(variables_.counter());
    current_.value.bytes = expand(typed.value, value_text_);
    const auto record = compose();
    if (record) return deliver(*record);
    if (typed.times == 1) return fail(record.error());
    return fail(record.error().within(formatted("record {}", current_.line)));
  }

  NullableBytes expand(const TypedText& typed, std::string& scratch) {
    return typed ? typed->expand(variables_, scratch) : NullableBytes();
  }

  /// Encodes and checks the current input record, with the request's key, headers and overrides.
  Result<client::Outgoing> compose() {
    SLUICE_TRY(blame(Part::Value, values_.apply_types(current_.value)));
    if (request_.key) current_.key = {.bytes = expand(*request_.key, key_text_)};
    if (const auto& field = request_.key_field)
      current_.key = {
          .bytes = SLUICE_TRY(blame(Part::Key, field->key_in(current_.value.bytes, key_scratch_)))};
    for (std::size_t i = 0; i < request_.headers.size(); ++i) {
      const auto& [name, value] = request_.headers[i];
      current_.headers.push_back({name, expand(value, header_texts_[i])});
    }
    client::Outgoing record{.timestamp = SLUICE_TRY(blame(Part::Timestamp, choose_timestamp())),
                            .key = SLUICE_TRY(blame(Part::Key, keys_.encode(current_.key))),
                            .value = SLUICE_TRY(blame(Part::Value, values_.encode(current_.value))),
                            .headers = current_.headers,
                            .number = current_.line};
    record.partition = SLUICE_TRY(blame(Part::Partition, choose_partition(record.key)));
    const Result<> fits = producer_.check(record);
    if (!fits) {
      culprit_ = {refused_part(record, fits.error().fault), current_.line};
      return fail(fits.error());
    }
    // A doubt that the check did not raise must not stop a write halfway.
    if (sending_ && !streams_) return record;
    SLUICE_TRY(blame(Part::Value, check_unmasked(), Doubt::Mismatch));
    SLUICE_TRY(
        blame(Part::Value, check_format(values_, current_.value, record.value), Doubt::Mismatch));
    SLUICE_TRY(blame(Part::Key, check_format(keys_, current_.key, record.key), Doubt::Mismatch));
    SLUICE_TRY(blame(Part::Timestamp, check_age(record.timestamp), Doubt::Expired));
    return record;
  }

  [[nodiscard]] Result<> check_unmasked() const {
    if (!current_.masked || request_.force) return {};
    return fail(Fault::Invalid,
                "this record was read under a mask, so consumers would take the mask's text for "
                "data; {} sends it as it is",
                force_option.in(request_.wording));
  }

  Result<> check_format(Encoder& encoder, const InputPayload& payload, NullableBytes bytes) {
    if (!bytes || request_.force || encoder.was_vouched_for()) return {};
    return guard_.check(encoder, *bytes, !payload.exact, current_.headers);
  }

  [[nodiscard]] Result<> check_age(std::optional<Timestamp> time) const {
    if (!time || time < 0 || request_.keep_timestamps) return {};
    const std::string_view keep = keep_timestamps_option.in(request_.wording);
    const bool was_stored = !request_.timestamp && (current_.exported || current_.offset);
    if (!was_stored && time < year_1971) {
      return fail(Fault::Invalid,
                  "the timestamp is in 1970, as Kafka counts milliseconds, not seconds or dates; "
                  "{} sends it as it is",
                  keep);
    }
    if (!producer_.is_past_retention(*time)) return {};
    const std::string restamp = restamp_advice();
    return fail(Fault::Invalid,
                "the timestamp is older than the retention.ms of topic {} (7 days, if you may not "
                "see it), so the broker may delete the record within minutes{} {} sends {}",
                request_.topic, restamp.empty() ? ";" : restamp + ", and", keep,
                restamp.empty() ? "it as it is" : "them as they are");
  }

  /// If `result` is a failure, notes which part of the record it is about.
  template <typename T>
  Result<T> blame(Part part, Result<T> result, Doubt doubt = Doubt::None) {
    if (!result) culprit_ = {part, current_.line, doubt};
    return result;
  }

  [[nodiscard]] Part refused_part(const client::Outgoing& record, Fault fault) const {
    if (fault == Fault::NotFound) return Part::Partition;
    if (fault == Fault::Limit) return largest_part(record);
    return record.key || producer_.check({}) ? Part::Timestamp : Part::Key;
  }

  [[nodiscard]] std::string restamp_advice() const {
    const std::string_view option = request_.restamp_option;
    return option.empty() ? "" : formatted("; {} stamps records afresh", option);
  }

  Result<std::optional<Timestamp>> choose_timestamp() {
    if (request_.restamp) return std::nullopt;
    const auto time = request_.timestamp ? request_.timestamp : current_.timestamp;
    if (!time || time == -1) return time;
    if (time < 0) return fail(Fault::Invalid, "the timestamp is before 1970{}", restamp_advice());
    if (time != 0) return time;
    warner_.warn("librdkafka cannot send the timestamp 0, so it becomes 1");
    return 1;
  }

  Result<std::optional<client::PartitionId>> choose_partition(NullableBytes key) {
    if (request_.partition) return request_.partition;
    if (request_.keep_partitions) {
      if (!current_.partition) return fail(Fault::Invalid, "the record has no partition to keep");
      return current_.partition;
    }
    // With no offset, the partition is where to send the record, and not where it came from.
    if (current_.partition && !current_.offset) return current_.partition;
    if (key) return client::java_partition(*key, producer_.partitions());
    // Records of one partition stay together, or they would lose their order.
    return current_.partition.transform(
        [this](auto from) { return from % producer_.partitions(); });
  }

  Result<> deliver(const client::Outgoing& record) {
    if (!sending_) return {};
    if (!observer_.preview) SLUICE_TRY(producer_.send(record));
    ++taken_;
    last_taken_ = current_.last_line;
    if (!observer_.preview) return {};
    exports::append_export(shown_, request_.topic, std::nullopt, record);
    return shown_.size() < preview_size ? Result<>() : show();
  }

  Result<> stay_awake() { return ++seen_ % records_per_tick == 0 ? tick(0ms) : Result<>(); }

  /// Waits until the next record may go. Variables are expanded afterwards, so times are fresh.
  Result<> make_way() {
    SLUICE_TRY(stay_awake());
    if (!sending_ || observer_.preview) return {};
    while (producer_.full()) SLUICE_TRY(tick(longest_wait));
    if (!request_.rate) return {};
    auto now = Clock::now();
    for (; now < limiter_.ready(); now = Clock::now()) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(limiter_.ready() - now);
      SLUICE_TRY(tick(std::min(left, longest_wait)));
    }
    limiter_.spend(record_cost, now - rate_slack);
    return {};
  }

  Result<> tick(std::chrono::milliseconds wait) {
    observer_.progress(taken_);
    if (observer_.cancelled()) return cancellation();
    if (wait_ends_ && Clock::now() >= *wait_ends_) SLUICE_TRY(stop_waiting());
    return observer_.preview ? show() : producer_.wait(wait);
  }

  Result<> show() {
    Result<> result = shown_.empty() ? Result<>() : observer_.preview(shown_);
    shown_.clear();
    return result;
  }

  /// Waits for the last acknowledgement.
  Result<> settle() {
    std::optional<Clock::time_point> deadline;
    while (!SLUICE_TRY(producer_.flush(longest_wait))) {
      observer_.progress(taken_);
      if (!deadline && observer_.cancelled()) deadline = Clock::now() + grace;
      if (deadline && Clock::now() >= *deadline) return cancellation();
    }
    return {};
  }

  static Result<> cancellation() { return fail(Fault::Cancelled, "cancelled"); }

  const WriteRequest& request_;
  client::Producer& producer_;
  const WriteObserver& observer_;
  Warner warner_;
  Encoder keys_;
  Encoder values_;
  FormatGuard guard_;
  KeyField::Scratch key_scratch_;

  /// False while the records are only checked.
  bool sending_ = false;
  /// The input can be read only once.
  bool streams_ = false;
  bool any_late_ = false;
  /// Records with offsets are sent as they come, as the input has long been in order.
  bool stopped_waiting_ = false;
  std::optional<Backlog> backlog_;
  std::optional<Clock::time_point> wait_ends_;
  /// The number of a record that has left the backlog and has not been taken.
  std::optional<std::uint64_t> releasing_;
  const Variables start_;
  Variables variables_ = start_;
  InputRecord current_;
  std::string key_text_;
  std::string value_text_;
  std::vector<std::string> header_texts_;

  client::RateLimiter limiter_;
  std::uint64_t seen_ = 0;
  std::uint64_t taken_ = 0;
  /// Where the last record that was taken ends.
  std::uint64_t last_taken_ = 0;
  std::optional<RefusedPart> culprit_;
  std::string shown_;
};

}  // namespace

WriteOutcome write(const WriteRequest& request, client::Producer& producer,
                   const WriteObserver& observer) {
  return WriteRun(request, producer, observer).run();
}

}  // namespace sluice::produce
