#include "engine/index/folder.h"

#include <fcntl.h>
#include <openssl/sha.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <tuple>

#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "base/json/build.h"
#include "base/json/members.h"
#include "base/json/parser.h"
#include "kafka/client/topic_names.h"

namespace sluice::index {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view about_name = "about.json";
constexpr std::string_view spans_extension = ".spans";
/// What is being written has a name that starts so.
constexpr std::string_view draft_prefix = ".draft-";

std::error_code last_error() { return {errno, std::generic_category()}; }

std::unexpected<Error> unwritable(const fs::path& place, std::error_code cause) {
  return fail(Fault::Io, "cannot write the index in {}: {}", place.string(), cause.message());
}

std::string about_text(const Binding& binding) {
  json::Object about;
  about.add("topic", binding.topic).add("topicId", binding.topic_id);
  about.add("brokers", binding.brokers).add("connection", binding.connection);
  about.add("decoding", binding.decoding).add("serde", binding.serde);
  return about.add("masked", binding.masked).add("fields", binding.fields).text() + '\n';
}

std::string folder_name(std::string_view about) { return formatted("{:016x}", digest_of(about)); }

Result<Binding> read_binding(const fs::path& folder) {
  const fs::path path = folder / about_name;
  std::error_code error;
  const bool is_there = fs::is_regular_file(path, error);
  if (error && error != std::errc::no_such_file_or_directory)
    return fail(Fault::Io, "a file cannot be read: {}", error.message());
  const auto text = is_there ? read_file(path) : "";
  if (!text) return fail(Fault::Io, "a file cannot be read");
  json::Parser parser;
  const auto root = parser.parse(*text).value_or(std::nullopt);
  if (!root || folder_name(*text) != folder.filename())
    return fail(Fault::Corrupt, "a file is damaged");
  json::Members about(*root);
  return Binding{about.required_text("topic"),
                 about.required_text("topicId"),
                 about.required_text("brokers"),
                 about.required_text("connection"),
                 about.required_text("decoding"),
                 about.required_text("serde"),
                 about.flag("masked"),
                 about.texts("fields")};
}

/// The entries of a folder, sorted. One that does not exist has none.
Result<std::vector<fs::path>> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != end(at); at.increment(error))
    entries.push_back(at->path());
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    return fail(Fault::Io, "a folder cannot be read: {}", error.message());
  std::ranges::sort(entries);
  return entries;
}

bool can_name_folder(std::string_view topic) {
  return client::is_topic_name(topic) && topic != "." && topic != "..";
}

bool is_draft(const fs::path& path) { return path.filename().string().starts_with(draft_prefix); }

/// Whoever can write an index can hide records from its reader.
bool others_may_write(const fs::path& home) {
  struct stat status{};
  return ::stat(home.c_str(), &status) == 0 &&
         ((status.st_uid != ::geteuid() && ::geteuid() != 0) || (status.st_mode & S_IWOTH) != 0);
}

Result<> make_private_folder(const fs::path& folder) {
  if (::mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return {};
  if (errno != ENOENT || !folder.has_parent_path()) return unwritable(folder, last_error());
  SLUICE_TRY(make_private_folder(folder.parent_path()));
  if (::mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return {};
  return unwritable(folder, last_error());
}

/// A crash may still leave the file short or blank, which its checksums then show.
Result<> write_whole(const fs::path& path, Bytes bytes) {
  const fs::path folder = path.parent_path();
  std::string draft = folder / formatted("{}XXXXXX", draft_prefix);
  const net::Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
  if (file.get() < 0) return unwritable(folder, last_error());
  for (ssize_t count = 0; !bytes.empty() && count >= 0;) {
    count = ::write(file.get(), std::to_address(bytes.begin()), bytes.size());
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  if (bytes.empty() && ::rename(draft.c_str(), path.c_str()) == 0) return {};
  const std::error_code cause = last_error();
  ::unlink(draft.c_str());
  return unwritable(folder, cause);
}

std::optional<FileEntry> describe_file(const fs::path& path) {
  const std::string stem = path.stem();
  const auto numbers = split(stem, '-');
  if (path.extension() != spans_extension || numbers.size() != 3) return std::nullopt;
  const auto partition = parse_integer<client::PartitionId>(numbers[0]);
  const auto from = parse_integer<Offset>(numbers[1]);
  const auto to = parse_integer<Offset>(numbers[2]);
  if (!partition || !from || !to) return std::nullopt;
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  return FileEntry{*partition, *from, *to, error ? 0 : size, path};
}

}  // namespace

std::uint64_t digest_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(std::to_address(text.begin())), text.size(),
         digest.data());
  return load_big_endian<std::uint64_t>(reinterpret_cast<const char*>(digest.data()));
}

Home Home::of(fs::path folder, const client::ConnectionSettings& connection) {
  std::vector<std::string> addresses;
  addresses.reserve(connection.bootstrap.size());
  for (const net::Address& address : connection.bootstrap) addresses.push_back(address.to_string());
  std::ranges::sort(addresses);
  json::Object way_in = json::Object().add("brokers", addresses);
  for (const char* name : {"sasl.username", "sasl.oauthbearer.client.id", "sasl.oauthbearer.config",
                           "sasl.oauthbearer.extensions", "sasl.oauthbearer.scope",
                           "sasl.oauthbearer.token.endpoint.url", "ssl.certificate.pem"}) {
    if (connection.librdkafka.contains(name)) way_in.add(name, connection.librdkafka.at(name));
  }
  return {std::move(folder), join(addresses, ","), folder_name(way_in.text())};
}

Folder::Found Folder::find(const fs::path& home, const std::optional<std::string>& topic) {
  Found found;
  const auto listed = [&](const fs::path& folder) {
    auto entries = entries_of(folder);
    if (!entries) found.trouble = entries.error();
    return std::move(entries).value_or(std::vector<fs::path>());
  };
  if (topic && !can_name_folder(*topic)) return found;
  for (const fs::path& of_topic : topic ? std::vector{home / *topic} : listed(home)) {
    for (const fs::path& path : listed(of_topic)) {
      if (is_draft(path) || path.filename().string().size() != folder_name("").size()) continue;
      if (others_may_write(home))
        return {.trouble = Error{Fault::Denied, "other users can write its folder"}};
      auto binding = read_binding(path);
      if (binding) {
        found.folders.push_back({path, *std::move(binding)});
        continue;
      }
      found.trouble = binding.error();
      if (binding.error().fault == Fault::Corrupt) std::ignore = Folder(path, {}).remove();
    }
  }
  return found;
}

Result<Folder> Folder::make(const fs::path& home, Binding binding) {
  if (!can_name_folder(binding.topic))
    return fail(Fault::Invalid, "the topic's name cannot be that of a folder");
  const std::string about = about_text(binding);
  const fs::path of_topic = home / binding.topic;
  Folder folder(of_topic / folder_name(about), std::move(binding));
  SLUICE_TRY(make_private_folder(of_topic));
  if (others_may_write(home))
    return fail(Fault::Denied, "other users can write {}, so it cannot hold an index",
                home.string());
  if (read_binding(folder.path_)) return folder;

  // The folder appears with its `about.json`, as a reader would remove one that had none.
  std::string draft = of_topic / formatted("{}XXXXXX", draft_prefix);
  if (::mkdtemp(draft.data()) == nullptr) return unwritable(of_topic, last_error());
  Result<> made = write_whole(fs::path(draft) / about_name, about);
  if (made && ::rename(draft.c_str(), folder.path_.c_str()) != 0) {
    const std::error_code cause = last_error();
    // Another build may have been quicker.
    if (!read_binding(folder.path_)) made = unwritable(of_topic, cause);
  }
  std::error_code ignored;
  fs::remove_all(draft, ignored);
  SLUICE_TRY(made);
  return folder;
}

Result<std::vector<FileEntry>> Folder::files() const {
  std::vector<FileEntry> files;
  for (const fs::path& path : SLUICE_TRY(entries_of(path_))) {
    if (auto file = describe_file(path)) files.push_back(*std::move(file));
  }
  std::ranges::sort(files, {}, [](const FileEntry& file) {
    return std::tuple(file.partition, file.from, -file.to);
  });
  return files;
}

std::string Folder::seal(client::PartitionId partition) const {
  return formatted("{}/{}", path_.filename().string(), partition);
}

Result<SpanFile> Folder::open(const FileEntry& file) const {
  return SpanFile::open(file.path, seal(file.partition));
}

Result<FileEntry> Folder::write(client::PartitionId partition, const SpanRun& run) const {
  FileEntry file{partition, run.spans.front().from, run.spans.back().reached, run.bytes()};
  file.path = path_ / formatted("{}-{}-{}{}", partition, file.from, file.to, spans_extension);
  SLUICE_TRY(write_whole(file.path, run.serialise(seal(partition))));
  return file;
}

Result<std::optional<net::Descriptor>> Folder::try_lock() const {
  net::Descriptor lock(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock.get() < 0) return unwritable(path_, last_error());
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return std::nullopt;
    return unwritable(path_, last_error());
  }
  for (const fs::path& path : SLUICE_TRY(entries_of(path_))) {
    if (is_draft(path)) ::unlink(path.c_str());
  }
  return lock;
}

Result<> Folder::remove() const {
  std::error_code error;
  fs::remove_all(path_, error);
  if (error) return unwritable(path_, error);
  // This succeeds once the topic has no other index.
  ::rmdir(path_.parent_path().c_str());
  return {};
}

void discard(const FileEntry& file) { ::unlink(file.path.c_str()); }

}  // namespace sluice::index
