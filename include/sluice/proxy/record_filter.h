#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/bytes.h"
#include "sluice/proxy/factory.h"

// Record filters, the simplest kind to write, make a decision about one record at a time. The proxy
// sees to offsets, checksums, compression, control batches, transactions, topic ids and the answers
// to clients.

namespace sluice::proxy {

struct Header {
  Bytes name;
  NullableBytes value;

  bool operator==(const Header&) const = default;
};

/// One Kafka record, as a `RecordFilter` sees it. Its views last until the filter is given the next
/// batch.
struct Record {
  /// The record's headers in order, repeats included. Malformed ones throw.
  [[nodiscard]] std::vector<Header> headers() const;

  /// On produce, it counts from the start of the batch.
  std::int64_t offset = 0;
  std::int64_t timestamp = -1;
  NullableBytes key;
  NullableBytes value;
  /// The headers in Kafka's own encoding, which `headers` decodes.
  Bytes stored_headers;
};

/// What a `RecordFilter` decides about a record. A `reason` is logged, and a producer is told it,
/// so keep record content out of it.
struct RecordVerdict {
  enum class Kind { Pass, Replace, Withhold, Fail, Retry };

  Kind kind = Kind::Pass;
  std::string reason;
  /// For `Replace`: the new key, value and headers. They have to last until the filter's next call.
  NullableBytes key;
  NullableBytes value;
  std::optional<std::span<const Header>> headers;
};

struct FetchVerdict : RecordVerdict {
  static FetchVerdict keep() { return {}; }

  /// With no `headers`, the record keeps its own. The views have to last until the next call.
  static FetchVerdict replace(NullableBytes key, NullableBytes value,
                              std::optional<std::span<const Header>> headers = {}) {
    return {{.kind = Kind::Replace, .key = key, .value = value, .headers = headers}};
  }

  /// The consumer sees a gap, as compaction leaves.
  static FetchVerdict hide() { return {{.kind = Kind::Withhold}}; }

  /// The record cannot be decided on. The consumer gets the records before it, and then an error.
  static FetchVerdict fail(std::string reason) { return {{Kind::Fail, std::move(reason)}}; }

  /// The record cannot be decided on for now. The consumer gets the records before it, and then an
  /// error that it retries by itself.
  static FetchVerdict retry(std::string reason) { return {{Kind::Retry, std::move(reason)}}; }
};

struct ProduceVerdict : RecordVerdict {
  static ProduceVerdict accept() { return {}; }

  /// The record's whole batch is refused, and the producer is told which records were at fault.
  static ProduceVerdict reject(std::string reason) { return {{Kind::Withhold, std::move(reason)}}; }

  /// The batch is refused with an error that producers retry by themselves.
  static ProduceVerdict retry(std::string reason) { return {{Kind::Retry, std::move(reason)}}; }
};

/// The records that a filter is about to be asked about, in order.
struct RecordBatch {
  std::int32_t partition = 0;
  std::span<const Record> records;
  /// The decompressed bytes that all of `records` point into.
  Bytes stored;
};

/// Decides about the records of one topic. It runs on worker threads, one at a time, so it may
/// block, and its members need no locks. It is used again for other partitions and connections, and
/// may see a record more than once. If it throws, the record fails or is rejected.
class RecordFilter {
 public:
  virtual ~RecordFilter() = default;

  /// Called before each batch, for a filter that works faster on many records at once. The filter
  /// may not be asked about all of them.
  virtual void begin(const RecordBatch& /*batch*/) {}

  /// A fetch factory calls only `on_fetch`, and a produce factory only `on_produce`.
  virtual FetchVerdict on_fetch(const Record& /*record*/) {
    return FetchVerdict::fail("the filter has no on_fetch");
  }
  virtual ProduceVerdict on_produce(const Record& /*record*/) {
    return ProduceVerdict::reject("the filter has no on_produce");
  }
};

/// What is done to a topic's records for some clients. It keeps the filters that are not in use, so
/// give the same rule again for as long as it holds.
class RecordRule {
 public:
  struct Options {
    /// The filter may hide records. A share group would lose those for all of its members, so it is
    /// refused the topic. Without this, `hide` is a failure.
    bool hides = false;
    /// A record that fails is hidden instead, except from a share group.
    bool hide_failures = false;
    /// Verdicts are counted, and nothing is changed.
    bool observe = false;
  };

  /// `create` is called on worker threads, several at once. If it throws, clients are told to
  /// retry.
  using Create = std::function<std::unique_ptr<RecordFilter>()>;
  explicit RecordRule(Create create) : RecordRule(std::move(create), Options()) {}
  RecordRule(Create create, Options options);
  ~RecordRule();

  [[nodiscard]] const Options& options() const { return options_; }

 private:
  friend class BorrowedFilter;
  struct Shelf;

  Options options_;
  std::unique_ptr<Shelf> shelf_;
};

/// Which rule applies to a topic for a client, or null for none. It is asked for every request or
/// response, on the connections' threads, so it has to be quick and thread-safe.
using ChooseRule = std::function<std::shared_ptr<const RecordRule>(const std::string& topic,
                                                                   const Context& context)>;

/// A factory of filters that apply `choose`'s rules to the records of Fetch and ShareFetch
/// responses.
std::unique_ptr<FilterFactory> fetch_record_factory(const FactorySetup& setup, ChooseRule choose);

/// A factory of filters that apply `choose`'s rules to the records of Produce requests.
std::unique_ptr<FilterFactory> produce_record_factory(const FactorySetup& setup, ChooseRule choose);

}  // namespace sluice::proxy
