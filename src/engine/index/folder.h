#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/span_file.h"
#include "kafka/client/settings.h"
#include "net/core/descriptor.h"
#include "sluice/result.h"

// Indexes on disk: HOME/TOPIC/DIGEST/ has `about.json` and the files PARTITION-FROM-TO.spans.
// A file appears whole and never changes, so a reader takes no lock. Removing any is always safe.

namespace sluice::index {

/// Raise it when the files change their layout, or a record gets other tokens, as when a serde
/// spells something in a new way. Indexes of another version are then left unused.
inline constexpr int format_version = 1;

/// The first 64 bits of the SHA-256.
std::uint64_t digest_of(std::string_view text);

/// Where indexes are kept, and the way into a cluster that they are for.
struct Home {
  /// A proxy may show each login other records under one topic id, so an index is only for the
  /// brokers and the login that built it.
  static Home of(std::filesystem::path folder, const client::ConnectionSettings& connection);

  std::filesystem::path folder;
  /// The bootstrap addresses, to show.
  std::string brokers;
  /// A digest of them and of the login.
  std::string connection;
};

/// All that an index is bound to. Two that differ in anything have different folders.
struct Binding {
  std::string topic;
  /// In Base64.
  std::string topic_id;
  /// As in `Home`.
  std::string brokers;
  std::string connection;
  /// A digest of the format version, the serdes and the masks.
  std::string decoding;
  /// The name of the values' serde, to show.
  std::string serde;
  bool masked = false;
  /// Sorted, and spelt as in field.h. With none, it has every field.
  std::vector<std::string> fields;

  bool operator==(const Binding&) const = default;
};

/// A file of an index, as its name describes it.
struct FileEntry {
  client::PartitionId partition = 0;
  Offset from = 0;
  /// The `IndexedSpan::reached` of its last span.
  Offset to = 0;
  std::uint64_t size = 0;
  std::filesystem::path path;
};

/// One index. Any number of threads and processes may use it at once.
class Folder {
 public:
  struct Found {
    std::vector<Folder> folders;
    /// Why some are missing. A folder whose `about.json` is damaged has been removed.
    std::optional<Error> trouble;
  };

  /// The indexes under `home`: of the topic with this name, or else of all.
  static Found find(const std::filesystem::path& home, const std::optional<std::string>& topic);

  /// Opens the index, or makes an empty one that only this user can read.
  static Result<Folder> make(const std::filesystem::path& home, Binding binding);

  [[nodiscard]] const Binding& binding() const { return binding_; }

  /// Sorted by partition and then by `from`. Of two that start together, the longer is first.
  [[nodiscard]] Result<std::vector<FileEntry>> files() const;

  [[nodiscard]] Result<SpanFile> open(const FileEntry& file) const;
  [[nodiscard]] Result<FileEntry> write(client::PartitionId partition, const SpanRun& run) const;

  /// Keeps other builds out for as long as the descriptor is open, and clears away what a killed
  /// one left. Nothing while another has the lock.
  [[nodiscard]] Result<std::optional<net::Descriptor>> try_lock() const;

  [[nodiscard]] Result<> remove() const;

 private:
  Folder(std::filesystem::path path, Binding binding)
      : path_(std::move(path)), binding_(std::move(binding)) {}

  /// It ties a file to this index and to its partition.
  [[nodiscard]] std::string seal(client::PartitionId partition) const;

  std::filesystem::path path_;
  Binding binding_;
};

/// Removes a file if that can be done.
void discard(const FileEntry& file);

}  // namespace sluice::index
