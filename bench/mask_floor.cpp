// The least that masking a topic of JSON has to do: decompress every batch, parse every value and
// compress the batch again, with the proxy's own parser and codecs. Prints the number of records,
// their decompressed bytes, and the CPU seconds of those three steps alone.

#include <ctime>

#include "base/json/parser.h"
#include "floor.h"
#include "kafka/protocol/compression.h"
#include "kafka/protocol/records.h"

namespace {

using namespace sluice;

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

/// Keeps its contexts and buffers from one batch to the next.
class Rewriter {
 public:
  Result<> rewrite(const wire::Batch& batch) {
    if (batch.header.codec() == wire::Compression::None)
      return fail(Fault::Invalid, "a batch is not compressed");
    const double before = thread_seconds();
    const Bytes stored = SLUICE_TRY(decompressor_.records(batch));
    wire::RecordReader reader(batch.header, stored);
    for (wire::RawRecord record; reader.next(record); ++records_) {
      if (!SLUICE_TRY(parser_.parse(record.value.value_or(Bytes()))))
        return fail(Fault::Invalid, "the value at offset {} is not JSON", record.offset);
    }
    compressed_.clear();
    wire::compress(batch.header.codec(), stored, compressed_);
    seconds_ += thread_seconds() - before;
    bytes_ += stored.size();
    return reader.status();
  }

  [[nodiscard]] std::string totals() const {
    return formatted("{} {} {}", records_, bytes_, std::to_string(seconds_));
  }

 private:
  wire::Decompressor decompressor_;
  json::Parser parser_;
  std::string compressed_;
  std::size_t records_ = 0;
  std::size_t bytes_ = 0;
  double seconds_ = 0;
};

Result<std::string> rewrite_all(client::Feed& feed) {
  // Fetching comes first, so that neither it nor the broker competes for the caches.
  std::vector<std::string> batches;
  SLUICE_TRY(feed.drain([&](const wire::Batch& batch) -> Result<> {
    batches.emplace_back(batch.bytes);
    return {};
  }));
  Rewriter rewriter;
  for (const std::string& bytes : batches) {
    const auto batch = SLUICE_TRY(wire::parse_batch(bytes));
    SLUICE_TRY(rewriter.rewrite(batch));
  }
  return rewriter.totals();
}

}  // namespace

int main(int argc, char** argv) { return client::run_floor(argc, argv, rewrite_all); }
