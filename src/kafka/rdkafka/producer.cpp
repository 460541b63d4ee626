#include <algorithm>
#include <array>
#include <deque>
#include <limits>

#include "base/core/strings.h"
#include "base/core/units.h"
#include "kafka/protocol/batch_builder.h"
#include "kafka/rdkafka/admin.h"
#include "kafka/rdkafka/handle.h"
#include "kafka/rdkafka/open.h"

namespace sluice::client {
namespace {

using namespace std::chrono_literals;
using rdkafka::Handle;
using rdkafka::Properties;

/// About what librdkafka keeps for a record and for a header, besides their bytes. Either is more
/// than a batch adds to them.
constexpr std::size_t record_overhead = 256;
constexpr std::size_t header_overhead = 64;

constexpr std::size_t usual_batch_size = 1'000'000;
constexpr std::size_t largest_request = 1'000'000'000;
constexpr auto settings_wait = 3s;
constexpr int greeting_milliseconds = 500;
constexpr int closing_milliseconds = 1500;

/// What makes a write safe, and what `Producer` counts on.
const Properties guarantees = {
    {"enable.idempotence", "true"},
    {"enable.gapless.guarantee", "true"},
    {"acks", "all"},
    {"max.in.flight", "5"},
    {"retries", "2147483647"},
    {"queuing.strategy", "fifo"},
    {"partitioner", "murmur2_random"},
    {"delivery.report.only.error", "false"},
    {"queue.buffering.max.messages", "2147483647"},
    {"queue.buffering.max.kbytes", "2147483647"},
};

std::optional<std::size_t> size_in(const Properties& properties, const std::string& name) {
  const auto found = properties.find(name);
  return found == properties.end() ? std::nullopt : parse_integer<std::size_t>(found->second);
}

/// What a topic's settings say of its records' timestamps. Each span is in milliseconds.
class TimeRules {
 public:
  TimeRules() = default;

  explicit TimeRules(const Properties& settings) {
    const auto says = [&](const std::string& name, std::string_view word) {
      const auto found = settings.find(name);
      return found != settings.end() && found->second.contains(word);
    };
    const auto span = [&](const std::string& name) {
      return static_cast<Timestamp>(size_in(settings, name).value_or(unlimited));
    };
    if (settings.empty()) retention_ = default_retention;
    if (says("message.timestamp.type", "LogAppendTime")) return;
    if (says("cleanup.policy", "delete")) retention_ = span("retention.ms");
    for (Limit* const limit : {&before_, &after_}) {
      // Before Kafka 4, one setting stands in for both limits.
      if (span(limit->name) == unlimited) limit->name = "message.timestamp.difference.max.ms";
      limit->span = span(limit->name);
    }
  }

  [[nodiscard]] bool is_past_retention(Timestamp time) const {
    return retention_ != unlimited && current_time() - time > retention_;
  }

  [[nodiscard]] Result<> check(Timestamp time) const {
    const Timestamp age = current_time() - time;
    const Limit& limit = age > 0 ? before_ : after_;
    if (std::abs(age) <= limit.span) return {};
    return fail(Fault::Invalid,
                "the timestamp is out of range: it is further in the {} than the topic's {} of {}",
                age > 0 ? "past" : "future", limit.name,
                format_count(static_cast<std::uint64_t>(limit.span)));
  }

 private:
  static constexpr Timestamp unlimited = std::numeric_limits<Timestamp>::max();

  /// Kafka's default, which stands in for settings that the user may not see.
  static constexpr Timestamp default_retention = std::chrono::milliseconds(7 * 24h).count();

  struct Limit {
    std::string name;
    Timestamp span = unlimited;
  };

  Timestamp retention_ = unlimited;
  Limit before_{"message.timestamp.before.max.ms"};
  Limit after_{"message.timestamp.after.max.ms"};
};

std::size_t size_of(NullableBytes bytes) { return bytes ? bytes->size() : 0; }

/// librdkafka tells null from empty by the pointer.
char* pointer_to(NullableBytes bytes) {
  if (!bytes) return nullptr;
  return const_cast<char*>(bytes->empty() ? "" : std::to_address(bytes->begin()));
}

std::size_t weight_of(const Outgoing& record) {
  std::size_t weight = record_overhead + size_of(record.key) + size_of(record.value);
  for (const wire::RawHeader& header : record.headers) {
    weight += header_overhead + header.name.size() + size_of(header.value);
  }
  return weight;
}

/// Whether `code` only follows from another failure.
bool is_aftermath(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR__PURGE_QUEUE || code == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT ||
         code == RD_KAFKA_RESP_ERR__GAPLESS_GUARANTEE || code == RD_KAFKA_RESP_ERR__FATAL ||
         code == RD_KAFKA_RESP_ERR__INVALID_DIFFERENT_RECORD;
}

class RdkafkaProducer final : public Producer {
 public:
  RdkafkaProducer(Topic topic, const ProducerOptions& options)
      : topic_(std::move(topic)), window_size_(options.memory), patience_(options.patience) {}

  /// `topic_settings` is empty when the user may not see them.
  Result<> open(const Properties& user, const Properties& topic_settings,
                const std::optional<std::string>& compression) {
    const auto policy = topic_settings.find("cleanup.policy");
    compacted_ = policy != topic_settings.end() && policy->second.contains("compact");
    time_rules_ = TimeRules(topic_settings);
    topic_limit_ = size_in(topic_settings, "max.message.bytes").value_or(largest_request);
    own_limit_ = size_in(user, "message.max.bytes").value_or(largest_request);

    Handle::Setup setup{.defaults = {{"message.max.bytes", std::to_string(largest_request)}},
                        .fixed = guarantees,
                        .delivered = [this](const auto& message) { note(message); }};
    // The topic's limit is on batches, so small records could break it together.
    const std::size_t batch_size = size_in(user, "batch.size").value_or(usual_batch_size);
    setup.fixed["batch.size"] =
        std::to_string(std::max<std::size_t>(std::min(batch_size, topic_limit_), 1));
    if (compression) setup.fixed["compression.codec"] = *compression;
    handle_ = SLUICE_TRY(Handle::open(user, std::move(setup)));

    const auto codec = std::ranges::find(compression_names, setting("compression.codec"));
    if (codec != compression_names.end())
      codec_ = static_cast<wire::Compression>(codec - compression_names.begin());
    patience_ += std::chrono::milliseconds(parse_integer<int>(setting("linger.ms")).value_or(0));
    queue_.reset(rd_kafka_topic_new(handle_->get(), topic_.name.c_str(), nullptr));
    if (!queue_) return fail(explain(rd_kafka_last_error()));
    // librdkafka asks for a producer id when metadata comes from a broker that it keeps, which the
    // bootstrap one is not. Left alone, it would idle for half a second first.
    for (int answers = 0; answers < 2; ++answers)
      std::ignore = handle_->metadata(Handle::Topics::Known, greeting_milliseconds);
    return {};
  }

  [[nodiscard]] PartitionId partitions() const override { return topic_.partitions; }

  [[nodiscard]] Result<> check(const Outgoing& record) const override {
    if (record.partition >= topic_.partitions) {
      return fail(Fault::NotFound, "topic {} has no partition {}: the last is {}", topic_.name,
                  *record.partition, topic_.partitions - 1);
    }
    if (compacted_ && !record.key) {
      return fail(Fault::Invalid, "topic {} is compacted, so a record needs a key", topic_.name);
    }
    if (record.timestamp >= 0) SLUICE_TRY(time_rules_.check(*record.timestamp));
    if (weight_of(record) <= std::min(topic_limit_, own_limit_)) return {};

    wire::BatchBuilder alone(codec_);
    alone.add(0, 0, record.key, record.value, record.headers);
    if (alone.size() > own_limit_) {
      return fail(Fault::Limit, "the record is too large: {} bytes, and message.max.bytes is {}",
                  format_count(alone.size()), format_count(own_limit_));
    }
    if (alone.size() <= topic_limit_) return {};
    const std::size_t size = alone.finish().size();
    if (size <= topic_limit_) return {};
    return fail(
        Fault::Limit,
        "the record is too large: {} bytes as sent, and the topic's max.message.bytes is {}",
        format_count(size), format_count(topic_limit_));
  }

  [[nodiscard]] bool is_past_retention(Timestamp time) const override {
    return time_rules_.is_past_retention(time);
  }

  [[nodiscard]] bool full() const override { return weight_ >= window_size_; }

  Result<> send(const Outgoing& record) override {
    Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers;
    if (!record.headers.empty()) headers.reset(rd_kafka_headers_new(record.headers.size()));
    for (const auto& [name, value] : record.headers) {
      rd_kafka_header_add(headers.get(), pointer_to(name), std::ssize(name), pointer_to(value),
                          static_cast<ssize_t>(size_of(value)));
    }
    if (pending_.empty()) answered_ = Clock::now();
    Pending& pending = pending_.emplace_back(record.number, weight_of(record));
    const rd_kafka_vu_t parts[] = {
        {RD_KAFKA_VTYPE_RKT, {.rkt = queue_.get()}},
        {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
        {RD_KAFKA_VTYPE_PARTITION, {.i32 = record.partition.value_or(RD_KAFKA_PARTITION_UA)}},
        {RD_KAFKA_VTYPE_TIMESTAMP, {.i64 = record.timestamp.value_or(0)}},
        {RD_KAFKA_VTYPE_KEY, {.mem = {pointer_to(record.key), size_of(record.key)}}},
        {RD_KAFKA_VTYPE_VALUE, {.mem = {pointer_to(record.value), size_of(record.value)}}},
        {RD_KAFKA_VTYPE_HEADERS, {.headers = headers.get()}},
        {RD_KAFKA_VTYPE_OPAQUE, {.ptr = &pending}},
    };
    const Owned<rd_kafka_error_t, rd_kafka_error_destroy> refusal(
        rd_kafka_produceva(handle_->get(), parts, std::size(parts)));
    if (refusal) {
      pending_.pop_back();
      note_failure(rd_kafka_error_code(refusal.get()));
      return status();
    }
    std::ignore = headers.release();  // The record owns them now.
    weight_ += pending.weight;
    return {};
  }

  Result<> wait(std::chrono::milliseconds time) override {
    rd_kafka_poll(handle_->get(), static_cast<int>(time.count()));
    return status();
  }

  Result<bool> flush(std::chrono::milliseconds time) override {
    rd_kafka_flush(handle_->get(), static_cast<int>(time.count()));
    SLUICE_TRY(status());
    return pending_.empty();
  }

  Deliveries close() override {
    if (!pending_.empty()) {
      drop(RD_KAFKA_PURGE_F_QUEUE);
      drop(RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    }
    for (const Pending& pending : pending_) {
      if (pending.answered) continue;
      ++deliveries_.in_doubt;
      note_missing(pending);
    }
    return deliveries_;
  }

 private:
  struct Pending {
    std::uint64_t number;
    std::size_t weight;
    bool answered = false;
  };

  /// A record for whose failure the broker gave a reason.
  struct Refusal {
    std::uint64_t number;
    rd_kafka_resp_err_t code;
    std::string reason;
  };

  [[nodiscard]] std::string setting(const char* name) const {
    std::array<char, 64> value{};
    std::size_t size = value.size();
    rd_kafka_conf_get(rd_kafka_conf(handle_->get()), name, value.data(), &size);
    return value.data();
  }

  void drop(int what) {
    rd_kafka_purge(handle_->get(), what | RD_KAFKA_PURGE_F_NON_BLOCKING);
    rd_kafka_flush(handle_->get(), closing_milliseconds);
  }

  void note(const rd_kafka_message_t& message) {
    Pending& pending = *static_cast<Pending*>(message._private);
    pending.answered = true;
    if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      ++deliveries_.acknowledged;
    } else {
      if (rd_kafka_message_status(&message) != RD_KAFKA_MSG_STATUS_NOT_PERSISTED)
        ++deliveries_.in_doubt;
      note_missing(pending);
      note_failure(message.err);
      std::string reason = handle_->take_reason(message);
      if (!reason.empty() && (!refusal_ || pending.number < refusal_->number))
        refusal_ = {pending.number, message.err, std::move(reason)};
    }
    for (; !pending_.empty() && pending_.front().answered; pending_.pop_front()) {
      weight_ -= pending_.front().weight;
    }
  }

  void note_missing(const Pending& pending) {
    deliveries_.first_missing =
        std::min(pending.number, deliveries_.first_missing.value_or(pending.number));
  }

  void note_failure(rd_kafka_resp_err_t code) {
    if (!failure_ || (is_aftermath(*failure_) && !is_aftermath(code))) failure_ = code;
  }

  Result<> status() {
    SLUICE_TRY(handle_->poll());
    if (failure_) {
      // The report that names the cause can come after those of the records that it dropped.
      if (is_aftermath(*failure_)) rd_kafka_flush(handle_->get(), closing_milliseconds);
      const rd_kafka_resp_err_t fatal = rd_kafka_fatal_error(handle_->get(), nullptr, 0);
      if (fatal != RD_KAFKA_RESP_ERR_NO_ERROR) note_failure(fatal);
      // Any other answer is about a whole batch.
      if (refusal_ && refusal_->code == failure_ &&
          (failure_ == RD_KAFKA_RESP_ERR_INVALID_RECORD ||
           failure_ == RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP))
        deliveries_.refused = refusal_->number;
      return fail(explain(*failure_));
    }
    const auto now = Clock::now();
    if (std::exchange(counted_, deliveries_.acknowledged) != deliveries_.acknowledged)
      answered_ = now;
    if (pending_.empty() || now - answered_ < patience_) return {};
    return fail(explain(RD_KAFKA_RESP_ERR__MSG_TIMED_OUT));
  }

  [[nodiscard]] Error explain(rd_kafka_resp_err_t code) const {
    Error error = rdkafka::to_error(code);
    if (code == RD_KAFKA_RESP_ERR__MSG_TIMED_OUT || is_aftermath(code)) {
      return handle_->explain(
          {Fault::Unavailable,
           "no acknowledgement came in time: the broker stopped answering, or topic " +
               topic_.name + " lacks a leader or enough replicas in sync"});
    }
    if (code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE)
      error = {Fault::Limit, "a record, or a batch of them (-X batch.size), is too large for it"};
    if (refusal_ && refusal_->code == code) error.message += ": " + refusal_->reason;
    if (error.fault == Fault::Denied) return error.within("cannot write to topic " + topic_.name);
    return error.within("topic " + topic_.name);
  }

  const Topic topic_;
  const std::size_t window_size_;
  std::chrono::milliseconds patience_;
  bool compacted_ = false;
  TimeRules time_rules_;
  std::size_t topic_limit_ = 0;
  std::size_t own_limit_ = 0;
  wire::Compression codec_ = wire::Compression::None;

  /// The oldest record without an answer, and all later ones. librdkafka holds pointers to them.
  std::deque<Pending> pending_;
  std::size_t weight_ = 0;
  Deliveries deliveries_;
  /// When there last was progress, and how many records had been acknowledged by then.
  Clock::time_point answered_;
  std::uint64_t counted_ = 0;
  std::optional<rd_kafka_resp_err_t> failure_;
  /// The refusal of the record with the lowest number.
  std::optional<Refusal> refusal_;

  Handle::Pointer handle_;
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> queue_;
};

}  // namespace

Result<std::unique_ptr<Producer>> open_rdkafka_producer(const ConnectionSettings& settings,
                                                        const ProducerOptions& options) {
  auto admin = SLUICE_TRY(rdkafka::RdkafkaAdmin::open(settings));
  auto layouts = SLUICE_TRY(admin.topics(std::span(&options.topic, 1)));
  auto producer = std::make_unique<RdkafkaProducer>(std::move(layouts.front().topic), options);
  SLUICE_TRY(producer->open(settings.librdkafka,
                            admin.settings(options.topic, settings_wait).value_or(Properties()),
                            options.compression));
  return producer;
}

}  // namespace sluice::client
