#include "engine/index/span_file.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <system_error>

// A file is a `FileHead`, a table, and the blocks of each span's set. The table is the spans, the
// schemas, and an entry for each block. Numbers are little-endian.

namespace sluice::index {
namespace {

struct FileHead {
  /// Of the seal, the rest of the head, and the table.
  std::uint32_t checksum;
  std::uint32_t spans;
  std::uint32_t schemas;
  std::uint32_t blocks;
};

std::uint32_t checksum_of(Bytes bytes, std::uint32_t earlier = 0) {
  return libdeflate_crc32(earlier, std::to_address(bytes.begin()), bytes.size());
}

std::uint32_t checksum_of_table(std::string_view seal, Bytes head_and_table) {
  return checksum_of(head_and_table.substr(sizeof FileHead::checksum), checksum_of(seal));
}

template <typename T>
void append_raw(std::string& out, const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
std::vector<T> take_raw(Bytes& bytes, std::size_t count) {
  std::vector<T> values(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(values.data()), count * sizeof(T)));
  return values;
}

std::unexpected<Error> damaged() { return fail(Fault::Corrupt, "a file is damaged"); }

std::unexpected<Error> unreadable_file(int code) {
  return fail(code == ENOENT ? Fault::NotFound : Fault::Io, "a file cannot be read: {}",
              std::generic_category().message(code));
}

}  // namespace

std::size_t SpanRun::bytes() const {
  std::size_t size =
      sizeof(FileHead) + spans.size() * sizeof(IndexedSpan) + schemas.size() * sizeof(SchemaDigest);
  for (const TokenSet& set : sets)
    size += set.blocks.size() + set.block_ends.size() * sizeof(SpanFile::Block);
  return size;
}

std::string SpanRun::serialise(std::string_view seal) const {
  FileHead head{0, static_cast<std::uint32_t>(spans.size()),
                static_cast<std::uint32_t>(schemas.size()), 0};
  for (const TokenSet& set : sets) head.blocks += static_cast<std::uint32_t>(set.block_ends.size());
  std::string out;
  out.reserve(bytes());
  append_raw(out, head);
  for (const IndexedSpan& span : spans) append_raw(out, span);
  for (const SchemaDigest& schema : schemas) append_raw(out, schema);
  for (const TokenSet& set : sets) {
    std::uint32_t start = 0;
    for (const std::uint32_t end : set.block_ends) {
      const Bytes block = Bytes(set.blocks).substr(0, end).substr(std::exchange(start, end));
      append_raw(out, SpanFile::Block{end, checksum_of(block)});
    }
  }
  head.checksum = checksum_of_table(seal, out);
  std::memcpy(out.data(), &head, sizeof head);
  for (const TokenSet& set : sets) out += set.blocks;
  return out;
}

Result<SpanFile> SpanFile::open(const std::filesystem::path& path, std::string_view seal) {
  SpanFile file;
  file.file_ = net::Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.file_.get() < 0) return unreadable_file(errno);
  SLUICE_TRY(file.read_table(seal));
  return file;
}

Result<> SpanFile::read_table(std::string_view seal) {
  struct stat status{};
  if (::fstat(file_.get(), &status) != 0) return unreadable_file(errno);
  if (!S_ISREG(status.st_mode)) return damaged();
  Bytes bytes = SLUICE_TRY(read(0, sizeof(FileHead)));
  const FileHead head = take_raw<FileHead>(bytes, 1).front();
  std::uint64_t position = sizeof head + head.spans * sizeof(IndexedSpan) +
                           head.schemas * sizeof(SchemaDigest) + head.blocks * sizeof(Block);
  if (head.spans == 0 || std::cmp_greater(position, status.st_size)) return damaged();
  bytes = SLUICE_TRY(read(0, position));
  if (checksum_of_table(seal, bytes) != head.checksum) return damaged();

  bytes.remove_prefix(sizeof head);
  spans_ = take_raw<IndexedSpan>(bytes, head.spans);
  schemas_ = take_raw<SchemaDigest>(bytes, head.schemas);
  blocks_ = take_raw<Block>(bytes, head.blocks);
  std::size_t next_block = 0;
  for (const IndexedSpan& span : spans_) {
    sets_.push_back({next_block, position});
    next_block += block_count(span.token_count);
    if (next_block > blocks_.size()) return damaged();
    if (span.token_count > 0) position += blocks_[next_block - 1].end;
  }
  if (std::cmp_not_equal(position, status.st_size)) return damaged();
  return {};
}

Result<Bytes> SpanFile::read(std::uint64_t position, std::size_t size) {
  buffer_.assign(size + sizeof(std::uint64_t), '\0');
  const ssize_t got = ::pread(file_.get(), buffer_.data(), size, static_cast<off_t>(position));
  if (got < 0) return unreadable_file(errno);
  if (std::cmp_not_equal(got, size)) return damaged();
  return Bytes(buffer_).substr(0, size);
}

Result<Bytes> SpanFile::read_block(std::size_t span, std::size_t number) {
  const auto [first_block, position] = sets_[span];
  const Block& block = blocks_[first_block + number];
  const std::uint32_t start = number == 0 ? 0 : blocks_[first_block + number - 1].end;
  if (block.end < start) return damaged();
  const Bytes bytes = SLUICE_TRY(read(position + start, block.end - start));
  if (checksum_of(bytes) != block.checksum) return damaged();
  return bytes;
}

Result<bool> SpanFile::may_have(std::size_t span, WordToken token) {
  const IndexedSpan& of = spans_[span];
  if (of.token_count == 0) return false;
  const auto place = TokenPlace::of(token, of.token_count, static_cast<std::uint64_t>(of.from));
  return place.is_in(SLUICE_TRY(read_block(span, place.block)));
}

Result<> SpanFile::append_to(SpanRun& run) {
  run.schemas.insert(schemas_.begin(), schemas_.end());
  for (std::size_t span = 0; span < spans_.size(); ++span) {
    TokenSet set{.count = spans_[span].token_count};
    for (std::size_t number = 0; number < block_count(set.count); ++number) {
      set.blocks += SLUICE_TRY(read_block(span, number));
      set.block_ends.push_back(static_cast<std::uint32_t>(set.blocks.size()));
    }
    run.spans.push_back(spans_[span]);
    run.sets.push_back(std::move(set));
  }
  return {};
}

}  // namespace sluice::index
