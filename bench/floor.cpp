// The least that any search of a topic has to do: fetch every batch, check it and decompress it.
// Prints the number of records.

#include "floor.h"

#include <thread>

#include "base/core/cores.h"
#include "kafka/protocol/compression.h"

namespace {

using namespace sluice;

Result<std::int64_t> decompress_some(client::Feed& feed) {
  wire::Decompressor decompressor;
  std::int64_t records = 0;
  SLUICE_TRY(feed.drain([&](const wire::Batch& batch) {
    return decompressor.records(batch).transform(
        [&](Bytes) { records += batch.header.record_count; });
  }));
  return records;
}

Result<std::string> count_records(client::Feed& feed) {
  std::vector<Result<std::int64_t>> counts(usable_cores());
  {
    std::vector<std::jthread> threads;
    threads.reserve(counts.size());
    for (auto& count : counts) threads.emplace_back([&] { count = decompress_some(feed); });
  }
  std::int64_t total = 0;
  for (const auto& count : counts) total += SLUICE_TRY(count);
  return std::to_string(total);
}

}  // namespace

int main(int argc, char** argv) { return client::run_floor(argc, argv, count_records); }
