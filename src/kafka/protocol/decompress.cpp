#include <libdeflate.h>
#include <lz4frame.h>
#include <snappy.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <span>

#include "base/core/units.h"
#include "kafka/protocol/compression.h"

// Every codec decodes in one call, straight into the flat buffer. Most frames do not say how much
// they hold, so a buffer that proves too small is grown and the call repeated. That is rare, since
// the buffer is kept, and it spares every other batch the copy out of a streaming window.

namespace sluice::wire {
namespace {

constexpr std::size_t smallest_buffer = 256 * kib;
/// A buffer larger than this is freed once ordinary batches return.
constexpr std::size_t largest_kept_buffer = 32 * mib;
constexpr std::size_t expected_ratio = 8;

enum class Failure { NoRoom, Corrupt };
using Attempt = std::expected<std::size_t, Failure>;
constexpr std::unexpected no_room(Failure::NoRoom);
constexpr std::unexpected damaged(Failure::Corrupt);

/// A library's context, made on first use.
template <typename T, auto Make, auto Free>
class Lazy {
 public:
  T* get() {
    if (!context_) context_.reset(Make());
    if (!context_) throw std::bad_alloc();
    return context_.get();
  }

 private:
  struct Deleter {
    void operator()(T* context) const { Free(context); }
  };
  std::unique_ptr<T, Deleter> context_;
};

LZ4F_dctx* make_lz4() {
  LZ4F_dctx* context = nullptr;
  return LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) ? nullptr : context;
}

Attempt gunzip(libdeflate_decompressor* context, Bytes input, std::span<char> out) {
  std::size_t size = 0;
  do {
    std::size_t read = 0;
    std::size_t written = 0;
    const auto result = libdeflate_gzip_decompress_ex(
        context, input.data(), input.size(), out.data() + size, out.size() - size, &read, &written);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return no_room;
    if (result != LIBDEFLATE_SUCCESS) return damaged;
    input.remove_prefix(read);
    size += written;
  } while (!input.empty());
  return size;
}

/// Calls `visit` on each raw block, in either framing. False if it or the framing fails.
template <typename Visit>
bool each_snappy_block(Bytes input, Visit visit) {
  if (!input.starts_with(xerial_magic)) return visit(input);
  while (!input.empty()) {
    if (input.starts_with(xerial_magic)) {
      if (input.size() < xerial_header.size()) return false;
      input.remove_prefix(xerial_header.size());
      continue;
    }
    if (input.size() < 4) return false;
    const std::size_t size = load_big_endian<std::uint32_t>(std::to_address(input.begin()));
    if (size > input.size() - 4 || !visit(input.substr(4, size))) return false;
    input.remove_prefix(4 + size);
  }
  return true;
}

Attempt unsnappy(Bytes input, std::span<char> out) {
  std::size_t size = 0;
  const bool valid = each_snappy_block(input, [&](Bytes block) {
    std::size_t length = 0;
    if (!snappy::GetUncompressedLength(block.data(), block.size(), &length)) return false;
    size += length;
    return size <= out.size() &&
           snappy::RawUncompress(block.data(), block.size(), out.data() + size - length);
  });
  if (size > out.size()) return no_room;
  return valid ? Attempt(size) : damaged;
}

Attempt unlz4(LZ4F_dctx* context, Bytes input, std::span<char> out) {
  LZ4F_resetDecompressionContext(context);
  const LZ4F_decompressOptions_t options{.stableDst = 1};
  std::size_t size = 0;
  while (true) {
    std::size_t read = input.size();
    std::size_t written = out.size() - size;
    const std::size_t wanted =
        LZ4F_decompress(context, out.data() + size, &written, input.data(), &read, &options);
    if (LZ4F_isError(wanted)) return damaged;
    input.remove_prefix(read);
    size += written;
    if (wanted != 0) return size == out.size() && !input.empty() ? no_room : damaged;
    if (input.empty()) return size;
  }
}

Attempt unzstd(ZSTD_DCtx* context, Bytes input, std::span<char> out) {
  const std::size_t size =
      ZSTD_decompressDCtx(context, out.data(), out.size(), input.data(), input.size());
  if (!ZSTD_isError(size)) return size;
  return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? no_room : damaged;
}

/// The least that `input` says it holds, or zero.
std::size_t declared_size(Compression codec, Bytes input) {
  std::size_t size = 0;
  if (codec == Compression::Zstd) {
    const auto declared = ZSTD_getFrameContentSize(input.data(), input.size());
    if (declared != ZSTD_CONTENTSIZE_UNKNOWN && declared != ZSTD_CONTENTSIZE_ERROR) size = declared;
  } else if (codec == Compression::Snappy) {
    each_snappy_block(input, [&](Bytes block) {
      std::size_t length = 0;
      const bool valid = snappy::GetUncompressedLength(block.data(), block.size(), &length);
      size += valid ? length : 0;
      return valid;
    });
  }
  return size;
}

std::unexpected<Error> too_large(std::size_t limit) {
  return fail(Fault::Limit, "its records pass the limit of {} MiB", limit / mib);
}

std::unexpected<Error> beyond_memory(std::size_t room) {
  return fail(Fault::Limit, "its records take more than the {} that Sluice's memory limit allows",
              format_size(room));
}

/// Gives a buffer's pages to the system, and so loses its content. Freeing it is not enough: glibc
/// keeps a block of up to 32 MiB in the heap of the thread that used it, where no other reuses it.
void discard_pages(Buffer& buffer) {
  static const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  void* start = buffer.data();
  std::size_t size = buffer.capacity();
  if (start != nullptr && std::align(page, page, start, size) != nullptr)
    ::madvise(start, size - size % page, MADV_DONTNEED);
}

}  // namespace

struct Decompressor::Contexts {
  Lazy<libdeflate_decompressor, libdeflate_alloc_decompressor, libdeflate_free_decompressor> gzip;
  Lazy<LZ4F_dctx, make_lz4, LZ4F_freeDecompressionContext> lz4;
  Lazy<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx> zstd;

  Attempt attempt(Compression codec, Bytes input, std::span<char> out) {
    switch (codec) {
      case Compression::Gzip:
        return gunzip(gzip.get(), input, out);
      case Compression::Snappy:
        return unsnappy(input, out);
      case Compression::Lz4:
        return unlz4(lz4.get(), input, out);
      default:
        return unzstd(zstd.get(), input, out);
    }
  }
};

Decompressor::Decompressor(std::size_t limit) : limit_(limit) {}
Decompressor::Decompressor(Sharing sharing)
    : limit_(max_batch_size), sharing_(std::move(sharing)) {}
Decompressor::Decompressor(Decompressor&&) noexcept = default;
Decompressor::~Decompressor() { give_back(); }

Decompressor& Decompressor::operator=(Decompressor&& other) noexcept {
  if (this == &other) return *this;
  give_back();
  limit_ = other.limit_;
  sharing_ = std::move(other.sharing_);
  loan_ = std::move(other.loan_);
  buffer_ = std::move(other.buffer_);
  contexts_ = std::move(other.contexts_);
  return *this;
}

void Decompressor::give_back() {
  if (borrows()) drop_buffer();
}

void Decompressor::drop_buffer() {
  discard_pages(buffer_);
  buffer_ = Buffer();
  loan_ = {};
}

Result<> Decompressor::make_room(std::size_t size, std::size_t copies) {
  size = std::max(size, buffer_.capacity());
  if (sharing_ && size > sharing_->own && loan_.size() < size * copies) {
    // Waiting with a loan in hand could deadlock.
    drop_buffer();
    loan_ =
        SLUICE_TRY(LargeBatchMemory::shared().unpacked.borrow(size * copies, sharing_->patience));
  }
  try {
    buffer_.reserve(size);
  } catch (const std::bad_alloc&) {
    drop_buffer();
    return fail(Fault::Unavailable, "Sluice ran out of memory for the {} to decompress it in",
                format_size(size));
  }
  return {};
}

Result<Bytes> Decompressor::decompress(Compression codec, Bytes input, std::size_t copies) {
  const std::size_t declared =
      codec == Compression::None ? input.size() : declared_size(codec, input);
  if (declared > limit_) return too_large(limit_);
  if (codec == Compression::None) return input;
  if (!contexts_) contexts_ = std::make_unique<Contexts>();
  const std::size_t most =
      sharing_ ? std::min(limit_, LargeBatchMemory::shared().largest_loan / copies) : limit_;
  if (declared > most) return beyond_memory(most);

  std::size_t room = std::max({declared, input.size() * expected_ratio, smallest_buffer});
  if (buffer_.capacity() > most ||
      (buffer_.capacity() > largest_kept_buffer && room == smallest_buffer)) {
    drop_buffer();
  }
  // Powers of two keep slowly growing batches from each getting a new buffer.
  room = std::bit_ceil(room);
  // Take no loan on a guess, when the batch may well fit in the decompressor's own share.
  if (sharing_ && std::max(declared, input.size() * 2) <= sharing_->own)
    room = std::min(room, sharing_->own);
  while (true) {
    SLUICE_TRY(make_room(std::min(room, most), copies));
    const Attempt size = contexts_->attempt(codec, input, {buffer_.data(), buffer_.capacity()});
    if (size) return Bytes(buffer_.data(), *size);
    if (size.error() == Failure::Corrupt) {
      constexpr std::array names{"plain", "gzip", "snappy", "lz4", "zstd"};
      return fail(Fault::Corrupt, "its {} data is corrupt", names.at(std::to_underlying(codec)));
    }
    if (buffer_.capacity() >= limit_) return too_large(limit_);
    if (buffer_.capacity() >= most) return beyond_memory(most);
    room = std::bit_floor(buffer_.capacity() * 4);
  }
}

Result<Bytes> Decompressor::records(const Batch& batch, std::size_t copies) {
  if (batch.payload().empty()) return batch.payload();
  auto records = decompress(batch.header.codec(), batch.payload(), copies);
  if (records) return records;
  return fail(records.error().fault, "the batch at offset {} cannot be read: {}",
              batch.header.base_offset, records.error().message);
}

}  // namespace sluice::wire
