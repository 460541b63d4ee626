#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "base/core/bytes.h"
#include "base/core/memory_pool.h"
#include "kafka/protocol/batch.h"
#include "sluice/result.h"

namespace sluice::wire {

/// The most that a batch's records may take once decompressed.
inline constexpr std::size_t max_batch_size = 256 * mib;

/// Java's snappy framing: this header, then blocks that each follow a four-byte length. The header
/// is a magic number and two version numbers.
inline constexpr Bytes xerial_header("\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16);
inline constexpr Bytes xerial_magic = xerial_header.substr(0, 8);
inline constexpr std::size_t xerial_block_size = 32 * kib;

/// Decompresses into one buffer that it reuses. Keep one for each thread.
class Decompressor {
 public:
  /// How a buffer for a large batch is borrowed from `LargeBatchMemory`.
  struct Sharing {
    /// A buffer up to this size needs no loan.
    std::size_t own = 0;
    MemoryPool::Patience patience;
  };

  explicit Decompressor(std::size_t limit = max_batch_size);
  explicit Decompressor(Sharing sharing);
  Decompressor(Decompressor&&) noexcept;
  Decompressor& operator=(Decompressor&&) noexcept;
  ~Decompressor();

  /// With `Compression::None`, `input` itself. Otherwise a view that lasts until the next call, and
  /// is followed by `buffer_padding` readable bytes. Output past the limit is `Fault::Limit`, and
  /// room for more than the limit is never allocated. A loan covers `copies` of the buffer, for a
  /// caller that writes the records again.
  Result<Bytes> decompress(Compression codec, Bytes input, std::size_t copies = 1);

  /// Decompresses a batch's payload as `decompress` does, with errors that name the batch.
  Result<Bytes> records(const Batch& batch, std::size_t copies = 1);

  /// Whether it holds a loan. Others may be waiting for that, so call `give_back` before a pause.
  [[nodiscard]] bool borrows() const { return loan_.size() > 0; }
  /// Frees a borrowed buffer, which ends the last view.
  void give_back();

 private:
  struct Contexts;

  /// Makes the buffer hold `size` bytes.
  Result<> make_room(std::size_t size, std::size_t copies);
  /// Returns the buffer's memory to the system, and only then its loan to whoever waits for that.
  void drop_buffer();

  std::size_t limit_;
  std::optional<Sharing> sharing_;
  MemoryPool::Loan loan_;
  Buffer buffer_;
  std::unique_ptr<Contexts> contexts_;
};

/// Appends `input` in the framing that every Kafka client reads.
void compress(Compression codec, Bytes input, std::string& out);

}  // namespace sluice::wire
