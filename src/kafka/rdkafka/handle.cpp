#include "kafka/rdkafka/handle.h"

#include <algorithm>
#include <array>
#include <future>
#include <new>
#include <thread>
#include <utility>

#include "sluice/wire/api_key.h"

namespace sluice::client::rdkafka {

using namespace std::chrono_literals;

/// librdkafka calls these from its own threads, except `error`, `rebalance` and `delivered`.
struct Callbacks {
  static Handle& of(void* opaque) { return *static_cast<Handle*>(opaque); }

  // Some lost connections are only logged, and some failed logins are only reported as errors.
  static void log(const rd_kafka_t* client, int /*level*/, const char* facility, const char* text) {
    if (client != nullptr && std::string_view(facility) == "FAIL") {
      of(rd_kafka_opaque(client)).note_failure(text);
    }
  }

  static void error(rd_kafka_t* /*client*/, int code, const char* text, void* opaque) {
    Handle& handle = of(opaque);
    if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION) handle.note_failure(text);
    const std::lock_guard lock(handle.mutex_);
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) handle.all_down_ = true;
  }

  /// Keeps OpenSSL's verdict, and notes its reason.
  static int certificate(rd_kafka_t*, const char*, std::int32_t, int* verdict, int, const char*,
                         std::size_t, char*, std::size_t, void* opaque) {
    if (*verdict == 0) return 1;
    const std::lock_guard lock(of(opaque).mutex_);
    of(opaque).certificate_error_ = *verdict;
    return 0;
  }

  static rd_kafka_resp_err_t response(rd_kafka_t*, int, const char*, std::int32_t broker,
                                      std::int16_t key, std::int16_t, std::int32_t,
                                      std::size_t size, std::int64_t, rd_kafka_resp_err_t failure,
                                      void* opaque) {
    using enum wire::ApiKey;
    const wire::ApiKey api{key};
    if (failure != RD_KAFKA_RESP_ERR_NO_ERROR || api == ApiVersions || api == SaslHandshake ||
        api == SaslAuthenticate) {
      return RD_KAFKA_RESP_ERR_NO_ERROR;
    }
    Handle& handle = of(opaque);
    const std::lock_guard lock(handle.mutex_);
    handle.answered_ = Clock::now();
    handle.all_down_ = false;
    handle.traffic_.metadata |= api == wire::ApiKey::Metadata;
    if (api == Fetch) {
      ++handle.traffic_.fetches;
      handle.traffic_.fetched_bytes += size;
      handle.traffic_.fetched_from.insert(broker);
    }
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  static rd_kafka_resp_err_t state(rd_kafka_t*, std::int32_t broker, const char*, const char*, int,
                                   const char* name, void* opaque) {
    Handle& handle = of(opaque);
    const std::lock_guard lock(handle.mutex_);
    if (broker >= 0 && std::string_view(name) == "UP") {
      handle.connected_.insert(broker);
    } else {
      handle.connected_.erase(broker);
    }
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  static rd_kafka_resp_err_t acknowledged(rd_kafka_t*, rd_kafka_message_t* message, void* opaque) {
    of(opaque).note_reason(*message);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  static rd_kafka_resp_err_t created(rd_kafka_t* client, const rd_kafka_conf_t*, void* opaque,
                                     char*, std::size_t) {
    rd_kafka_interceptor_add_on_acknowledgement(client, "sluice", acknowledged, opaque);
    rd_kafka_interceptor_add_on_broker_state_change(client, "sluice", state, opaque);
    return rd_kafka_interceptor_add_on_response_received(client, "sluice", response, opaque);
  }

  static void rebalance(rd_kafka_t*, rd_kafka_resp_err_t change,
                        rd_kafka_topic_partition_list_t* partitions, void* opaque) {
    of(opaque).rebalance_(change, partitions);
  }

  static void delivered(rd_kafka_t*, const rd_kafka_message_t* message, void* opaque) {
    of(opaque).delivered_(*message);
  }
};

namespace {

const Properties common_defaults = {
    {"reconnect.backoff.ms", "20"},   {"reconnect.backoff.max.ms", "500"},
    {"retry.backoff.ms", "20"},       {"retry.backoff.max.ms", "500"},
    {"socket.nagle.disable", "true"}, {"enable.metrics.push", "false"},
};

const Properties always_fixed = {
    {"allow.auto.create.topics", "false"},
    {"enable.auto.commit", "false"},
    {"auto.commit.enable", "false"},
    {"enable.auto.offset.store", "false"},
    {"auto.offset.reset", "error"},
    {"statistics.interval.ms", "0"},
    {"log.queue", "false"},
    {"log.thread.name", "false"},
    {"log.connection.close", "true"},
    {"log_level", "7"},
};

/// How long a failed connection still explains a missing answer.
constexpr auto diagnosis_life = 5s;
constexpr auto closing_time = 2s;
constexpr auto first_bootstrap_wait = 1s;

/// librdkafka's own words for the other records of a batch. Their error code does not always
/// differ.
constexpr std::string_view bystander = "Failed to append record because it was part of a batch";

}  // namespace

Result<Handle::Pointer> Handle::open(const Properties& user, Setup setup) {
  Pointer handle(new Handle());
  handle->rebalance_ = std::move(setup.rebalance);
  handle->delivered_ = std::move(setup.delivered);
  for (const auto& [name, value] : user) {
    if (name == "bootstrap.servers") handle->bootstrap_ = value;
    const bool secret = name.contains("password") || name.contains("secret") ||
                        name.contains("passphrase") || name.ends_with(".pem") ||
                        name.ends_with(".config");
    if (secret && !value.empty()) handle->secrets_.push_back(value);
  }

  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  std::array<char, 512> reason{};
  // One layer after another, because a property may have two names.
  for (const Properties* layer : std::initializer_list<const Properties*>{
           &common_defaults, &setup.defaults, &user, &always_fixed, &setup.fixed}) {
    for (const auto& [name, value] : *layer) {
      if (layer == &user && name.starts_with("group.") && !handle->rebalance_) continue;
      if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), reason.data(),
                            reason.size()) != RD_KAFKA_CONF_OK) {
        return fail(Fault::Invalid, "librdkafka refuses the property {}", name);
      }
    }
  }
  rd_kafka_conf_set_opaque(conf.get(), handle.get());
  rd_kafka_conf_set_log_cb(conf.get(), Callbacks::log);
  rd_kafka_conf_set_error_cb(conf.get(), Callbacks::error);
  rd_kafka_conf_set_ssl_cert_verify_cb(conf.get(), Callbacks::certificate);
  rd_kafka_conf_interceptor_add_on_new(conf.get(), "sluice", Callbacks::created, handle.get());
  if (handle->rebalance_) rd_kafka_conf_set_rebalance_cb(conf.get(), Callbacks::rebalance);
  if (handle->delivered_) rd_kafka_conf_set_dr_msg_cb(conf.get(), Callbacks::delivered);

  const rd_kafka_type_t type = handle->delivered_ ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER;
  handle->client_ = rd_kafka_new(type, conf.get(), reason.data(), reason.size());
  if (handle->client_ == nullptr) {
    return fail(Fault::Invalid, "librdkafka refuses the settings: {}",
                handle->without_secrets(reason.data()));
  }
  std::ignore = conf.release();  // The client owns it now.
  return handle;
}

void Handle::Closer::operator()(Handle* handle) const try {
  std::packaged_task<void()> destroy([handle] { delete handle; });
  const std::future<void> done = destroy.get_future();
  std::thread thread(std::move(destroy));
  done.wait_for(closing_time) == std::future_status::ready ? thread.join() : thread.detach();
} catch (const std::exception&) {
  // There is no memory for a thread.
  delete handle;
}

Handle::~Handle() {
  if (client_ != nullptr) rd_kafka_destroy_flags(client_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

Result<> Handle::poll() {
  rd_kafka_poll(client_, 0);
  // A cluster's last broker lists none as it stops, so librdkafka forgets them all. If the
  // connection has ended first, it never goes back to the bootstrap servers by itself.
  if (bootstrap_is_due()) rd_kafka_brokers_add(client_, bootstrap_.c_str());
  const std::lock_guard lock(mutex_);
  if (diagnosis_ && diagnosis_->kind == Diagnosis::Kind::Refused) return fail(diagnosis_->error);
  return {};
}

Result<Metadata> Handle::metadata(Topics topics, int milliseconds) {
  const rd_kafka_metadata_t* answer = nullptr;
  SLUICE_TRY(
      check(rd_kafka_metadata(client_, topics == Topics::All, nullptr, &answer, milliseconds)));
  return Metadata(answer);
}

bool Handle::hopeless(Clock::duration waited) {
  const std::lock_guard lock(mutex_);
  if (answered_ || !all_down_ || !diagnosis_) return false;
  return waited >= (diagnosis_->kind == Diagnosis::Kind::Mismatch ? 500ms : 3s);
}

bool Handle::down_for(Clock::duration time) {
  const std::lock_guard lock(mutex_);
  return all_down_ && Clock::now() - answered_.value_or(opened_) >= time;
}

std::optional<Error> Handle::trouble() {
  const std::lock_guard lock(mutex_);
  if (!diagnosis_ && !answered_) {
    return Error{Fault::Unavailable, "cannot reach the broker at " + bootstrap_ + ": no answer"};
  }
  // librdkafka does not repeat a report, so an old one holds until some broker answers.
  if (!diagnosis_ || answered_.value_or(opened_) >= diagnosed_ + diagnosis_life)
    return std::nullopt;
  return diagnosis_->error;
}

Error Handle::explain(Error error) {
  if (error.fault != Fault::Unavailable) return error;
  return trouble().value_or(std::move(error));
}

Traffic Handle::take_traffic() {
  const std::lock_guard lock(mutex_);
  return std::exchange(traffic_, {});
}

bool Handle::bootstrap_is_due() {
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  if (!answered_ || !connected_.empty()) return false;
  // librdkafka keeps every list that it is given, so the waits double while the silence lasts.
  const auto wait = std::max<Clock::duration>(first_bootstrap_wait, bootstrapped_ - *answered_);
  if (now - std::max(*answered_, bootstrapped_) < wait) return false;
  bootstrapped_ = now;
  return true;
}

void Handle::note_failure(std::string_view report) {
  const std::lock_guard lock(mutex_);
  Diagnosis found = diagnose(report, certificate_error_, answered_.has_value());
  if (!found.detail.empty()) found.error.message += ": " + without_secrets(found.detail);
  // Until a broker answers, the most telling failure is kept. After that, the latest.
  const bool settled = diagnosis_ && diagnosis_->kind == Diagnosis::Kind::Refused;
  if (settled || (!answered_ && diagnosis_ && diagnosis_->kind > found.kind)) return;
  if (answered_ && found.kind == Diagnosis::Kind::Mismatch) return;
  diagnosis_ = std::move(found);
  diagnosed_ = Clock::now();
}

void Handle::note_reason(const rd_kafka_message_t& message) try {
  // A code below zero comes from librdkafka itself, not from a broker.
  if (message.err <= RD_KAFKA_RESP_ERR_NO_ERROR) return;
  const char* const said = rd_kafka_message_produce_errstr(&message);
  if (said == nullptr || std::string_view(said).starts_with(bystander)) return;
  std::string text = said;
  std::ranges::replace_if(text, [](unsigned char each) { return each < ' '; }, ' ');
  const std::lock_guard lock(mutex_);
  reasons_[message._private] = std::move(text);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the error code still arrives.
}

std::string Handle::take_reason(const rd_kafka_message_t& message) {
  const std::lock_guard lock(mutex_);
  auto found = reasons_.extract(message._private);
  return found ? std::move(found.mapped()) : std::string();
}

std::string Handle::without_secrets(std::string text) const {
  const bool leaks = std::ranges::any_of(secrets_, [&](auto& each) { return text.contains(each); });
  return leaks ? "the details are withheld, as they hold a secret" : std::move(text);
}

int milliseconds_until(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::max<std::int64_t>(left.count(), 1));
}

}  // namespace sluice::client::rdkafka
