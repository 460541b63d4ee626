#include "serde/registry_serde.h"

#include <cstring>
#include <map>
#include <utility>

#include "serde/registry_schemas.h"

namespace sluice::serde {

Bytes marker_header(const Input& input) {
  const auto name = marker_header_name(input.side);
  if (input.record == nullptr || input.record->headers.size() <= name.size()) return {};
  Bytes value;
  wire::HeaderReader reader(input.record->headers);
  for (wire::RawHeader header; reader.next(header);) {
    if (header.name == name) value = header.value.value_or("");
  }
  const bool fits = (value.starts_with('\0') && value.size() >= id_marker_size) ||
                    (value.starts_with('\1') && value.size() >= guid_marker_size);
  return fits ? value : Bytes();
}

MarkerHeader split_marker_header(Bytes header) {
  const std::size_t size = header.front() == 0 ? id_marker_size : guid_marker_size;
  // A lone zero means the first message type.
  return {header.substr(0, size), header.size() > size ? header.substr(size) : Bytes("\0", 1)};
}

namespace {

bool has_prefix(Bytes bytes) { return bytes.size() >= id_marker_size && bytes.front() == 0; }

/// One thread's readers, by marker. While records name the same schema, no look-up is made.
class Readers final : public Memo {
 public:
  Readers(std::shared_ptr<RegistrySchemas> schemas, codec::Style style, Outage outage,
          const json::Projection* projection)
      : schemas_(std::move(schemas)), style_(style), outage_(outage), projection_(projection) {}

  [[nodiscard]] bool serves(const RegistrySchemas* schemas, codec::Style style,
                            Outage outage) const {
    return schemas == schemas_.get() && style == style_ && outage == outage_;
  }

  Result<Decoded> read_prefixed(Bytes bytes, Scratch& scratch) {
    if (last_ == nullptr || std::memcmp(bytes.data(), last_marker_, id_marker_size) != 0) {
      Entry* const entry = SLUICE_TRY(find(bytes.substr(0, id_marker_size)));
      if (!entry->reader) return Decoded{.note = entry->found.note};
      last_ = entry;
      std::memcpy(last_marker_, bytes.data(), id_marker_size);
    }
    return last_->reader->read(bytes.substr(id_marker_size), scratch, last_->found.id);
  }

  Result<Decoded> read_bare(Bytes header, Bytes bytes, Scratch& scratch) {
    const auto [marker, indexes] = split_marker_header(header);
    Entry& entry = *SLUICE_TRY(find(marker));
    if (!entry.reader) return Decoded{.note = entry.found.note};
    if (entry.found.indexed) bytes = scratch.text.assign(indexes).append(bytes);
    return entry.reader->read(bytes, scratch, entry.found.id);
  }

  /// A record that was written again may have kept the header of its earlier form, under which its
  /// prefix can pass for data. The answer must not depend on the projection.
  Result<bool> prefix_fits_better(Bytes header, Bytes bytes, Scratch& scratch) {
    static const json::Projection nothing;
    if (!checkers_)
      checkers_ = std::make_unique<Readers>(schemas_, codec::Style(), outage_, &nothing);
    enum Fit { None, Partial, Exact };
    const auto fit = [](const Decoded& read) {
      return !read.text ? None : read.note.empty() ? Exact : Partial;
    };
    const Fit by_header = fit(SLUICE_TRY(checkers_->read_bare(header, bytes, scratch)));
    return by_header != Exact &&
           fit(SLUICE_TRY(checkers_->read_prefixed(bytes, scratch))) > by_header;
  }

 private:
  static constexpr std::size_t most_entries = 4096;

  struct Entry {
    RegistrySchemas::Found found;
    std::optional<SchemaReader> reader;
  };

  Result<Entry*> find(Bytes marker) {
    const auto known = entries_.find(marker);
    if (known != entries_.end()) {
      Entry& entry = known->second;
      if (entry.reader || RegistrySchemas::Clock::now() < entry.found.expiry) return &entry;
    } else if (entries_.size() == most_entries) {
      entries_.clear();
      last_ = nullptr;
    }
    RegistrySchemas::Found found = SLUICE_TRY(
        outage_ == Outage::Passes ? schemas_->find_or_miss(marker) : schemas_->find(marker));
    Entry& entry = entries_[std::string(marker)];
    entry.found = std::move(found);
    if (entry.found.schema) entry.reader.emplace(entry.found.schema, style_, projection_);
    return &entry;
  }

  std::shared_ptr<RegistrySchemas> schemas_;
  codec::Style style_;
  Outage outage_;
  const json::Projection* projection_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::unique_ptr<Readers> checkers_;
  Entry* last_ = nullptr;
  char last_marker_[id_marker_size]{};
};

Readers& readers_in(Scratch& scratch, const std::shared_ptr<RegistrySchemas>& schemas,
                    codec::Style style, Outage outage, const json::Projection* projection) {
  const Memo* const memo = scratch.memo.get();
  if (memo == nullptr || typeid(*memo) != typeid(Readers) ||
      !static_cast<const Readers*>(memo)->serves(schemas.get(), style, outage)) [[unlikely]] {
    scratch.memo = std::make_unique<Readers>(schemas, style, outage, projection);
  }
  return static_cast<Readers&>(*scratch.memo);
}

class RegistrySerde final : public Serde {
 public:
  RegistrySerde(std::shared_ptr<RegistrySchemas> schemas, codec::Style style, Outage outage)
      : schemas_(std::move(schemas)), style_(style), outage_(outage) {}

  [[nodiscard]] std::string_view name() const override { return registry_name; }
  [[nodiscard]] Traits traits() const override { return {.documents = true, .projects = true}; }

  [[nodiscard]] Result<Decoded> decode(const Input& input, Scratch& scratch) const override {
    Readers& readers = readers_in(scratch, schemas_, style_, outage_, input.projection);
    const Bytes bytes = input.bytes;
    const bool prefixed = has_prefix(bytes);
    const Bytes header = marker_header(input);
    if (header.empty()) [[likely]] {
      if (prefixed) return readers.read_prefixed(bytes, scratch);
      return Decoded{.note = "it does not start with a schema id"};
    }

    if (prefixed && SLUICE_TRY(readers.prefix_fits_better(header, bytes, scratch))) {
      return readers.read_prefixed(bytes, scratch);
    }
    return readers.read_bare(header, bytes, scratch);
  }

 private:
  std::shared_ptr<RegistrySchemas> schemas_;
  codec::Style style_;
  Outage outage_;
};

}  // namespace

Result<bool> goes_by_prefix(const std::shared_ptr<RegistrySchemas>& schemas, const Input& input,
                            Scratch& scratch) {
  if (!has_prefix(input.bytes)) return false;
  const Bytes header = marker_header(input);
  if (header.empty()) return true;
  return readers_in(scratch, schemas, {}, Outage::Fails, nullptr)
      .prefix_fits_better(header, input.bytes, scratch);
}

SerdePtr registry_serde(std::shared_ptr<RegistrySchemas> schemas, codec::Style style,
                        Outage outage) {
  return std::make_shared<RegistrySerde>(std::move(schemas), style, outage);
}

}  // namespace sluice::serde
