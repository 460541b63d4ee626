#include <libdeflate.h>
#include <lz4frame.h>
#include <snappy.h>
#include <zstd.h>

#include <new>

#include "base/core/owned.h"
#include "kafka/protocol/compression.h"

namespace sluice::wire {
namespace {

/// Appends what `write` puts in `bound` bytes of room. Given that room, a compressor fails only
/// for want of memory, which `write` reports as a size of zero.
template <typename Write>
void append_bounded(std::string& out, std::size_t bound, Write write) {
  const std::size_t start = out.size();
  out.resize_and_overwrite(
      start + bound, [&](char* data, std::size_t) { return start + write(data + start, bound); });
  if (out.size() == start) throw std::bad_alloc();
}

void compress_gzip(Bytes input, std::string& out) {
  constexpr int level = 6;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  append_bounded(out, libdeflate_gzip_compress_bound(compressor.get(), input.size()),
                 [&](char* to, std::size_t room) {
                   return libdeflate_gzip_compress(compressor.get(), input.data(), input.size(), to,
                                                   room);
                 });
}

void compress_snappy(Bytes input, std::string& out) {
  out += xerial_header;
  for (std::size_t at = 0; at < input.size(); at += xerial_block_size) {
    const Bytes block = input.substr(at, xerial_block_size);
    append_bounded(out, 4 + snappy::MaxCompressedLength(block.size()), [&](char* to, std::size_t) {
      std::size_t size = 0;
      snappy::RawCompress(block.data(), block.size(), to + 4, &size);
      store_big_endian(to, static_cast<std::uint32_t>(size));
      return 4 + size;
    });
  }
}

void compress_lz4(Bytes input, std::string& out) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // Java refuses linked blocks.
  append_bounded(
      out, LZ4F_compressFrameBound(input.size(), &preferences), [&](char* to, std::size_t room) {
        const auto size = LZ4F_compressFrame(to, room, input.data(), input.size(), &preferences);
        return LZ4F_isError(size) ? 0 : size;
      });
}

void compress_zstd(Bytes input, std::string& out) {
  // To set a context up takes longer than to compress a small batch.
  thread_local const Owned<ZSTD_CCtx, ZSTD_freeCCtx> context(ZSTD_createCCtx());
  if (!context) throw std::bad_alloc();
  append_bounded(out, ZSTD_compressBound(input.size()), [&](char* to, std::size_t room) {
    const auto size =
        ZSTD_compressCCtx(context.get(), to, room, input.data(), input.size(), ZSTD_CLEVEL_DEFAULT);
    return ZSTD_isError(size) ? 0 : size;
  });
}

}  // namespace

void compress(Compression codec, Bytes input, std::string& out) {
  switch (codec) {
    case Compression::None:
      out += input;
      return;
    case Compression::Gzip:
      return compress_gzip(input, out);
    case Compression::Snappy:
      return compress_snappy(input, out);
    case Compression::Lz4:
      return compress_lz4(input, out);
    case Compression::Zstd:
      return compress_zstd(input, out);
  }
}

}  // namespace sluice::wire
