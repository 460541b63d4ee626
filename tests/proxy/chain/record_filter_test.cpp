// What the proxy does around a RecordFilter. A record's value says what the filter makes of it.

#include "sluice/proxy/record_filter.h"

#include <random>

#include "kafka/protocol/batch_builder.h"
#include "kafka/protocol/compression.h"
#include "sluice/proxy/test_kit.h"
#include "sluice/wire/messages/fetch.h"
#include "sluice/wire/messages/metadata.h"
#include "sluice/wire/messages/produce.h"
#include "sluice/wire/messages/share_fetch.h"
#include "support/expect.h"

namespace sluice::proxy {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using wire::ErrorCode;
using Values = std::vector<std::string>;

class Obedient final : public RecordFilter {
  FetchVerdict on_fetch(const Record& record) override {
    if (record.value == "hide") return FetchVerdict::hide();
    if (record.value == "fail") return FetchVerdict::fail("as told");
    if (record.value == "retry") return FetchVerdict::retry("as told");
    if (record.value == "throw") throw std::runtime_error("as told");
    if (record.value == "secret") return FetchVerdict::replace(record.key, "***");
    if (record.value == "grow") return FetchVerdict::replace(record.key, large_);
    if (record.value != "stamp") return FetchVerdict::keep();
    headers_ = record.headers();
    headers_.push_back({"seen", "yes"});
    return FetchVerdict::replace(record.key, record.value, headers_);
  }

  ProduceVerdict on_produce(const Record& record) override {
    if (record.value == "retry") return ProduceVerdict::retry("as told");
    if (record.value == "throw") throw std::runtime_error("as told");
    return record.value == "bad" ? ProduceVerdict::reject("as told") : ProduceVerdict::accept();
  }

  std::vector<Header> headers_;
  std::string large_ = std::string(2 * mib, 'x');
};

std::string batch(std::int64_t first, const Values& values, const wire::BatchHeader& model = {}) {
  wire::BatchBuilder builder(model);
  const std::vector<wire::RawHeader> headers{{"from", "test"}};
  for (const std::string& value : values) {
    builder.add(first, 1000 + first, "key", value, headers);
    ++first;
  }
  return builder.finish();
}

/// "OFFSET:VALUE" for each record, and "OFFSET:marker" for each control batch.
Values contents(const std::optional<Bytes>& records) {
  Values all;
  wire::Decompressor decompressor;
  wire::BatchReader batches(records.value_or(""));
  std::int64_t covered = -1;
  while (const auto next = test::must(batches.next())) {
    EXPECT_TRUE(wire::check_crc(*next));
    EXPECT_GT(next->header.base_offset, std::exchange(covered, next->header.last_offset()));
    wire::RecordReader reader(next->header, test::must(decompressor.records(*next)));
    for (wire::RawRecord record; reader.next(record);) {
      const bool control = next->header.control();
      EXPECT_TRUE(control || record.timestamp == 1000 + record.offset);
      all.push_back(
          formatted("{}:{}", record.offset, control ? "marker" : record.value->substr(0, 8)));
    }
    EXPECT_TRUE(reader.status());
  }
  EXPECT_THAT(batches.rest(), IsEmpty());
  return all;
}

class RecordsTest : public testing::Test {
 protected:
  void start(decltype(&fetch_record_factory) factory, RecordRule::Options options) {
    rule = std::make_shared<RecordRule>([] { return std::make_unique<Obedient>(); }, options);
    const auto choose = [this](const std::string& topic, const Context&) {
      return topic == "orders" ? rule : nullptr;
    };
    ASSERT_TRUE(
        listener.add("records", [&](const FactorySetup& setup) { return factory(setup, choose); }));
    session.emplace(listener.connect());
    session->negotiate();
  }

  void name_the_topic(std::optional<std::string> name) {
    const ErrorCode code = name ? ErrorCode::None : ErrorCode::UnknownTopicId;
    session->answer(session->take_request<wire::MetadataRequest>(),
                    {.topics = {{.error_code = code, .name = std::move(name), .topic_id = id}}});
  }

  void wait() {
    session->settle();
    session->advance(1s);
  }

  const wire::Uuid id = wire::Uuid::of("0123456789abcdef");
  std::shared_ptr<const RecordRule> rule;
  kit::Listener listener;
  std::optional<kit::Session> session;
};

class FetchedRecords : public RecordsTest {
 protected:
  using Partition = wire::FetchResponse::PartitionData;

  void start(RecordRule::Options options = {.hides = true}) {
    RecordsTest::start(fetch_record_factory, options);
  }

  const Partition& fetch(const std::string& records, std::int64_t from = 0, Partition given = {},
                         const char* topic = "orders") {
    session->send(
        wire::FetchRequest{.topics = {{.topic = topic, .partitions = {{.fetch_offset = from}}}}},
        12);
    given.records = records;
    session->answer(session->take_request<wire::FetchRequest>(),
                    {.responses = {{.topic = topic, .partitions = {given}}}});
    wait();
    last = session->take_response<wire::FetchResponse>();
    return last.body.responses.at(0).partitions.at(0);
  }

  kit::AtBroker<wire::ShareFetchRequest> ask_to_share() {
    session->send(wire::ShareFetchRequest{.topics = {{.topic_id = id, .partitions = {{}}}}});
    name_the_topic("orders");
    return session->take_request<wire::ShareFetchRequest>();
  }

  kit::AtClient<wire::FetchResponse> last;
};

TEST_F(FetchedRecords, BatchesThatNeedNoChangePassAsTheyAre) {
  start();
  const std::string plain =
      batch(0, {"a", "b"}, {.attributes = std::int16_t(wire::Compression::Gzip)});
  EXPECT_EQ(fetch(plain).records, plain);
  EXPECT_TRUE(fetch(plain + batch(2, {"secret"})).records->starts_with(plain));
  const std::string secret = batch(0, {"secret"});
  EXPECT_EQ(fetch(secret, 0, {}, "other").records, secret);
}

TEST_F(FetchedRecords, ARewrittenBatchKeepsItsProducerAndCodec) {
  start();
  for (std::int16_t codec = 0; codec <= 4; ++codec) {
    const wire::BatchHeader model{
        .leader_epoch = 3,
        .attributes = std::int16_t(codec | wire::BatchHeader::transactional_bit),
        .producer_id = 7,
        .producer_epoch = 2,
        .base_sequence = 40};
    const auto records = fetch(batch(10, {"hide", "secret", "a"}, model), 10).records;
    EXPECT_THAT(contents(records), ElementsAre("11:***", "12:a"));
    const auto got = test::must(wire::parse_batch(*records)).header;
    EXPECT_EQ(std::tuple(got.base_offset, got.leader_epoch, got.attributes, got.producer_id,
                         got.producer_epoch, got.base_sequence),
              std::tuple(10, 3, model.attributes, 7, 2, 40));
  }
}

TEST_F(FetchedRecords, HeadersCanBeReplaced) {
  start();
  const auto got = test::must(wire::parse_batch(*fetch(batch(0, {"stamp"})).records));
  wire::RawRecord raw;
  ASSERT_TRUE(wire::RecordReader(got.header, got.payload()).next(raw));
  EXPECT_THAT(Record{.stored_headers = raw.headers}.headers(),
              ElementsAre(Header{"from", "test"}, Header{"seen", "yes"}));
}

TEST_F(FetchedRecords, AHiddenTailEndsInACommitMarker) {
  start();
  EXPECT_THAT(contents(fetch(batch(0, {"a", "hide", "hide"})).records),
              ElementsAre("0:a", "2:marker"));
  const auto records = fetch(batch(0, {"hide"}) + batch(1, {"hide"}, {.leader_epoch = 4})).records;
  EXPECT_THAT(contents(records), ElementsAre("1:marker"));
  const auto marker = test::must(wire::parse_batch(*records));
  EXPECT_EQ(test::must(wire::marker_of(marker)), wire::Marker::Commit);
  EXPECT_EQ(std::tuple(marker.header.leader_epoch, marker.header.producer_id,
                       marker.header.transactional()),
            std::tuple(4, -1, false));
  EXPECT_EQ(listener.counter("records", "hidden"), 4);
}

TEST_F(FetchedRecords, AFailureComesAfterTheGoodRecordsAndCanBeSkipped) {
  start();
  for (const std::string bad : {"fail", "throw", "retry"}) {
    const std::string records = batch(0, {"a", bad, "b"});
    EXPECT_THAT(contents(fetch(records).records), ElementsAre("0:a"));
    const Partition& stuck = fetch(records, 1);
    EXPECT_EQ(stuck.error_code,
              bad == "retry" ? ErrorCode::KafkaStorageError : ErrorCode::CorruptMessage);
    EXPECT_EQ(stuck.records, "");
    EXPECT_THAT(contents(fetch(records, 2).records), ElementsAre("0:a", "2:b"));
  }
  EXPECT_THAT(session->log().at(0).text,
              testing::HasSubstr("orders, partition 0, offset 1: as told"));
}

TEST_F(FetchedRecords, HidingFailuresNeverHidesWhatMayWorkLater) {
  start({.hide_failures = true});
  EXPECT_THAT(contents(fetch(batch(0, {"fail", "a", "retry", "b"})).records), ElementsAre("1:a"));
}

TEST_F(FetchedRecords, DamageGetsNoNewChecksum) {
  start({.hide_failures = true});
  std::string damaged = batch(1, {"secret"});
  damaged.back() ^= 1;
  EXPECT_THAT(contents(fetch(batch(0, {"a"}) + damaged).records), ElementsAre("0:a"));
  EXPECT_EQ(fetch(damaged, 1).error_code, ErrorCode::CorruptMessage);
}

TEST_F(FetchedRecords, APartialBatchIsCutOff) {
  start();
  std::string partial = batch(1, {"secret", "a"});
  partial.pop_back();
  EXPECT_THAT(contents(fetch(batch(0, {"a"}) + partial).records), ElementsAre("0:a"));
  EXPECT_EQ(fetch(partial, 1).records, "");
}

TEST_F(FetchedRecords, AbortedRecordsGoWithTheirList) {
  start();
  wire::BatchHeader producer{.attributes = wire::BatchHeader::transactional_bit, .producer_id = 7};
  std::string records = batch(0, {"fail", "a"}, producer);
  const std::string later = batch(3, {"b"}, producer);
  producer.attributes |= wire::BatchHeader::control_bit;
  wire::BatchBuilder abort(producer);
  abort.add(2, 0, std::string(4, '\0'), std::string(6, '\0'));
  records += abort.finish() + later;
  const Partition& got = fetch(records, 0, {.aborted_transactions = {{{.producer_id = 7}}}});
  EXPECT_THAT(contents(got.records), ElementsAre("2:marker", "3:b"));
  EXPECT_THAT(*got.aborted_transactions, IsEmpty());
}

TEST_F(FetchedRecords, DamageDoesNotPassABatchOffAsAborted) {
  start();
  constexpr std::size_t last_byte_of_producer_id = 50;
  std::string damaged =
      batch(0, {"a"}, {.attributes = wire::BatchHeader::transactional_bit, .producer_id = 6});
  damaged[last_byte_of_producer_id] = 7;
  EXPECT_EQ(fetch(damaged, 0, {.aborted_transactions = {{{.producer_id = 7}}}}).error_code,
            ErrorCode::CorruptMessage);
}

TEST_F(FetchedRecords, DataThatGrowsLeavesLaterBatchesForTheNextFetch) {
  start();
  EXPECT_THAT(contents(fetch(batch(0, {"grow"}) + batch(1, {"a"})).records),
              ElementsAre("0:xxxxxxxx"));
}

TEST_F(FetchedRecords, ObservingOnlyCounts) {
  start({.hides = true, .observe = true});
  const std::string records = batch(0, {"hide", "fail", "secret", "hide"});
  EXPECT_EQ(fetch(records).records, records);
  EXPECT_EQ(listener.counter("records", "would_hide"), 2);
  EXPECT_EQ(listener.counter("records", "hidden"), 0);
}

TEST_F(FetchedRecords, ATopicThatHasNoNameGivesNoRecords) {
  start();
  const std::string records = batch(0, {"secret"});
  session->send(wire::FetchRequest());
  session->answer(session->take_request<wire::FetchRequest>(),
                  {.responses = {{.topic_id = id, .partitions = {{.records = records}}}}});
  name_the_topic(std::nullopt);
  wait();
  const auto answer = session->take_response<wire::FetchResponse>();
  EXPECT_EQ(answer.body.responses.at(0).partitions.at(0).error_code, ErrorCode::UnknownTopicId);
  EXPECT_FALSE(answer.frame->contains("secret"));
}

TEST_F(FetchedRecords, SessionsAreNeitherOpenedNorContinued) {
  start();
  session->send(wire::FetchRequest{.session_id = 5, .session_epoch = 1});
  EXPECT_EQ(session->take_response<wire::FetchResponse>().body.error_code,
            ErrorCode::FetchSessionIdNotFound);
  session->send(wire::FetchRequest{.session_epoch = 0});
  EXPECT_EQ(session->take_request<wire::FetchRequest>().body.session_epoch, -1);
}

TEST_F(FetchedRecords, AShareGroupKeepsNoClaimOnARecordThatFailed) {
  start({.hide_failures = true});
  const std::string records = batch(0, {"secret", "fail", "a", "fail"});
  session->answer(
      ask_to_share(),
      {.responses = {{.topic_id = id,
                      .partitions = {{.records = records, .acquired_records = {{0, 3, 1}}}}}}});
  wait();
  const auto answer = session->take_response<wire::ShareFetchResponse>();
  const auto& got = answer.body.responses.at(0).partitions.at(0);
  using Acquired = wire::ShareFetchResponse::AcquiredRecords;
  EXPECT_THAT(contents(got.records), ElementsAre("0:***", "2:a"));
  EXPECT_THAT(got.acquired_records, ElementsAre(Acquired{0, 0, 1}, Acquired{2, 2, 1}));
}

TEST_F(FetchedRecords, AShareGroupAcquiresNothingOfATopicThatHides) {
  start();
  const auto asked = ask_to_share();
  EXPECT_THAT(asked.body.topics, IsEmpty());
  session->answer(asked);
  wait();
  EXPECT_EQ(session->take_response<wire::ShareFetchResponse>()
                .body.responses.at(0)
                .partitions.at(0)
                .error_code,
            ErrorCode::TopicAuthorizationFailed);
}

TEST_F(FetchedRecords, AConsumerGetsEachVisibleRecordOnceAndEachFailureInItsPlace) {
  start();
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 dice(seed);
    const Values kinds{"a", "secret", "hide", "hide", "hide", "fail"};
    std::map<std::int64_t, std::string> log;
    Values expected;
    std::int64_t end = 0;
    for (int batches = 0; batches < 8; ++batches) {
      wire::BatchBuilder builder(static_cast<wire::Compression>(dice() % 5));
      for (auto left = 1 + dice() % 5; left > 0; --left) {
        const std::int64_t offset = end + static_cast<std::int64_t>(dice() % 3);
        const std::string& value = kinds[dice() % kinds.size()];
        builder.add(offset, 1000 + offset, "key", value);
        if (value != "hide")
          expected.push_back(formatted("{}:{}", offset, value == "secret" ? "***" : value));
        end = offset + 1;
      }
      log[end - 1] = builder.finish();
    }
    Values seen;
    for (std::int64_t position = 0; position < end;) {
      std::string records;
      for (auto next = log.lower_bound(position); next != log.end(); ++next)
        records += next->second;
      records.resize(
          std::max<std::size_t>(log.lower_bound(position)->second.size(), dice() % records.size()));
      const Partition& got = fetch(records, position);
      if (got.error_code != ErrorCode::None) {
        seen.push_back(formatted("{}:fail", position++));
        continue;
      }
      // Like the least able client, it moves only past what it is given.
      const std::int64_t from = position;
      for (const std::string& entry : contents(got.records)) {
        if (std::stoll(entry) < from) continue;
        position = std::stoll(entry) + 1;
        if (!entry.ends_with("marker")) seen.push_back(entry);
      }
      ASSERT_GT(position, from) << "seed " << seed;
    }
    EXPECT_EQ(seen, expected) << "seed " << seed;
  }
}

class ProducedRecords : public RecordsTest {
 protected:
  using Answer = wire::ProduceResponse::PartitionProduceResponse;

  void start(RecordRule::Options options = {}) {
    RecordsTest::start(produce_record_factory, options);
  }

  void send(const Values& partitions, std::int16_t acks = -1) {
    wire::ProduceRequest request{.acks = acks, .topic_data = {{.name = "orders"}}};
    auto& data = request.topic_data[0].partition_data;
    for (const std::string& records : partitions)
      data.push_back({static_cast<std::int32_t>(data.size()), records});
    session->send(request, 12);
    session->settle();
  }

  std::vector<Answer> answers() {
    return session->take_response<wire::ProduceResponse>().body.responses.at(0).partition_responses;
  }
};

TEST_F(ProducedRecords, OnlyThePartitionAtFaultIsRejectedWithItsIndexes) {
  start();
  const std::string good = batch(0, {"a"});
  send({batch(0, {"a", "bad", "b", "throw"}), good});
  const auto asked = session->take_request<wire::ProduceRequest>();
  ASSERT_EQ(asked.body.topic_data.at(0).partition_data.size(), 1);
  EXPECT_EQ(asked.body.topic_data[0].partition_data[0].records, good);
  session->answer(asked,
                  {.responses = {{.name = "orders", .partition_responses = {{.index = 1}}}}});
  const auto all = answers();
  using Error = wire::ProduceResponse::BatchIndexAndErrorMessage;
  EXPECT_EQ(all.at(0).error_code, ErrorCode::InvalidRecord);
  EXPECT_THAT(all.at(0).record_errors, ElementsAre(Error{1, "as told"}, Error{3, "as told"}));
  EXPECT_EQ(all.at(1).error_code, ErrorCode::None);
}

TEST_F(ProducedRecords, WhatCouldCarryARecordPastTheFilterIsRejected) {
  start();
  for (const std::string& records :
       {batch(0, {"a"}) + batch(1, {"bad"}), std::string(),
        batch(0, {"a"}, {.attributes = wire::BatchHeader::control_bit})}) {
    send({records});
    EXPECT_EQ(answers().at(0).error_code, ErrorCode::InvalidRecord);
  }
  EXPECT_EQ(session->at_broker(), 0);
}

TEST_F(ProducedRecords, ABatchDoesNotOvertakeOneThatIsToBeSentAgain) {
  start();
  const auto sequence = [](std::int32_t number, const char* value) {
    return batch(0, {value}, {.producer_id = 7, .producer_epoch = 0, .base_sequence = number});
  };
  for (const std::string& records : {sequence(0, "retry"), sequence(1, "b")}) {
    send({records});
    EXPECT_EQ(answers().at(0).error_code, ErrorCode::NotEnoughReplicas);
  }
  send({sequence(0, "a")});
  send({sequence(1, "b")});
  EXPECT_EQ(session->at_broker(), 2);
}

TEST_F(ProducedRecords, ABatchThatGotThereAnotherWayIsNotWaitedFor) {
  start();
  const auto sequence = [](std::int32_t number, const char* value) {
    return batch(0, {value}, {.producer_id = 7, .producer_epoch = 0, .base_sequence = number});
  };
  for (const std::string& records : {sequence(0, "retry"), sequence(5, "b"), sequence(6, "c")}) {
    send({records});
    EXPECT_EQ(answers().at(0).error_code, ErrorCode::NotEnoughReplicas);
  }
  send({sequence(5, "b")});
  send({sequence(6, "c")});
  EXPECT_EQ(session->at_broker(), 2);
}

TEST_F(ProducedRecords, ABatchOfOverAMillionRecordsIsRefusedUnread) {
  start();
  std::string records = batch(0, {"a"});
  wire::BatchHeader header = test::must(wire::parse_batch(records)).header;
  header.record_count = 1'000'001;
  header.last_offset_delta = 1'000'000;
  wire::seal_batch(header, records.data(), records.size());
  send({records});
  EXPECT_EQ(answers().at(0).error_message,
            "a batch has 1000001 records, and a record filter takes 1000000");
}

TEST_F(ProducedRecords, ARejectionWithNoAcksIsLoggedAndClosesTheConnection) {
  start();
  send({batch(0, {"bad"})}, 0);
  EXPECT_EQ(session->at_broker() + session->at_client(), 0);
  EXPECT_THAT(session->log().at(0).text, testing::HasSubstr("rejected a batch"));
  EXPECT_THAT(session->closed().value_or(""), testing::HasSubstr("acks=0"));
}

TEST_F(ProducedRecords, ObservingOnlyCounts) {
  start({.observe = true});
  send({batch(0, {"bad", "a"})});
  EXPECT_EQ(session->at_broker(), 1);
  EXPECT_EQ(listener.counter("records", "would_reject"), 1);
}

}  // namespace
}  // namespace sluice::proxy
