#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/bytes.h"
#include "sluice/result.h"
#include "wire/batch.h"

namespace sluice::wire {

/// The most that a batch's records may take once decompressed.
inline constexpr std::size_t max_batch_size = 256 * mib;

/// Decompresses into one buffer that it reuses. Keep one for each thread.
class Decompressor {
 public:
  explicit Decompressor(std::size_t limit = max_batch_size);
  Decompressor(Decompressor&&) noexcept;
  Decompressor& operator=(Decompressor&&) noexcept;
  ~Decompressor();

  /// With `Codec::None`, `input` itself. Otherwise a view that lasts until the next call, and is
  /// followed by `buffer_padding` readable bytes. Output past the limit is `Fault::Limit`, and
  /// room for more than the limit is never allocated.
  Result<Bytes> decompress(Codec codec, Bytes input);

  /// The same for a batch's payload, with errors that name the batch.
  Result<Bytes> records(const Batch& batch);

 private:
  struct Contexts;

  std::size_t limit_;
  Buffer buffer_;
  std::unique_ptr<Contexts> contexts_;
};

/// Appends `input` in the framing that every Kafka client reads.
void compress(Codec codec, Bytes input, std::string& out);

}  // namespace sluice::wire
