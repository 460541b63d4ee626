#include "formats/serde/registry_serde.h"

#include <cstring>
#include <map>
#include <utility>

#include "formats/serde/registry_schemas.h"
#include "formats/serde/serde.h"

namespace sluice::serde {

Bytes marker_header(const DecodeInput& input) {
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

/// The registry, subject and style by which a serde resolves schema markers. Immutable.
struct Scope {
  [[nodiscard]] Result<RegistrySchemas::Found> find(Bytes marker) const {
    return outage == Outage::Passes ? schemas->find_or_miss(marker, subject)
                                    : schemas->find(marker, subject);
  }

  std::shared_ptr<RegistrySchemas> schemas;
  std::string subject;
  schema::Style style;
  Outage outage = Outage::Fails;
};

using ScopePtr = std::shared_ptr<const Scope>;

/// One thread's readers, by marker. While records name the same schema, no look-up is made.
class Readers final : public Memo {
 public:
  /// `plain` readers add no note of their own, so that a note tells of a poor fit.
  Readers(ScopePtr scope, const json::Projection* projection, bool plain = false)
      : scope_(std::move(scope)), projection_(projection), plain_(plain) {}

  [[nodiscard]] const ScopePtr& scope() const { return scope_; }

  /// Switches to `scope`. Under another subject, markers may mean other schemas, so they are looked
  /// up again. The decoders are kept unless the style differs.
  void enter(const ScopePtr& scope) {
    if (scope->style != scope_->style) readers_.clear();
    if (scope->schemas != scope_->schemas || scope->subject != scope_->subject ||
        scope->style != scope_->style || scope->outage != scope_->outage) {
      entries_.clear();
      last_ = nullptr;
    }
    scope_ = scope;
  }

  Result<Decoded> read_prefixed(Bytes bytes, Scratch& scratch) {
    if (last_ == nullptr || std::memcmp(bytes.data(), last_marker_, id_marker_size) != 0) {
      Entry* const entry = SLUICE_TRY(find(bytes.substr(0, id_marker_size)));
      if (!entry->found.note.empty()) return read(*entry, bytes.substr(id_marker_size), scratch);
      last_ = entry;
      std::memcpy(last_marker_, bytes.data(), id_marker_size);
    }
    return last_->reader->read(bytes.substr(id_marker_size), scratch, last_->found.id);
  }

  Result<Decoded> read_bare(Bytes header, Bytes bytes, Scratch& scratch) {
    const auto [marker, indexes] = split_marker_header(header);
    const Entry& entry = *SLUICE_TRY(find(marker));
    if (entry.found.indexed) bytes = scratch.text.assign(indexes).append(bytes);
    return read(entry, bytes, scratch);
  }

  /// A record that was written again may have kept the header of its earlier form, under which its
  /// prefix can pass for data. The answer must not depend on the projection.
  Result<bool> prefix_fits_better(Bytes header, Bytes bytes, Scratch& scratch) {
    static const json::Projection nothing;
    if (!checkers_) checkers_ = std::make_unique<Readers>(scope_, &nothing, /*plain=*/true);
    if (checkers_->scope_ != scope_) checkers_->enter(scope_);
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
    /// Null when there is no schema.
    SchemaReader* reader = nullptr;
  };

  Result<Decoded> read(const Entry& entry, Bytes bytes, Scratch& scratch) const {
    if (entry.reader == nullptr) return Decoded{.note = entry.found.note};
    Result<Decoded> decoded = entry.reader->read(bytes, scratch, entry.found.id);
    if (!entry.found.note.empty() && !plain_) {
      add_note(scratch.note, {entry.found.note});
      decoded->note = scratch.note;
    }
    return decoded;
  }

  Result<Entry*> find(Bytes marker) {
    const auto known = entries_.find(marker);
    if (known != entries_.end()) {
      Entry& entry = known->second;
      if (entry.reader != nullptr || RegistrySchemas::Clock::now() < entry.found.expiry)
        return &entry;
    } else if (entries_.size() >= most_entries || readers_.size() >= most_entries) {
      entries_.clear();
      readers_.clear();
      last_ = nullptr;
    }
    RegistrySchemas::Found found = SLUICE_TRY(scope_->find(marker));
    Entry& entry = entries_[std::string(marker)];
    entry.found = std::move(found);
    if (const CompiledSchemaPtr& schema = entry.found.schema)
      entry.reader =
          &readers_.try_emplace(schema->serial, schema, scope_->style, projection_).first->second;
    return &entry;
  }

  ScopePtr scope_;
  const json::Projection* projection_;
  bool plain_;
  std::map<std::string, Entry, std::less<>> entries_;
  /// By the serial of the schema.
  std::map<std::uint64_t, SchemaReader> readers_;
  std::unique_ptr<Readers> checkers_;
  Entry* last_ = nullptr;
  char last_marker_[id_marker_size]{};
};

Readers& readers_in(Scratch& scratch, const ScopePtr& scope, const json::Projection* projection) {
  Readers* const readers = scratch.memo_as<Readers>();
  if (readers == nullptr) [[unlikely]] {
    scratch.memo = std::make_unique<Readers>(scope, projection);
    return static_cast<Readers&>(*scratch.memo);
  }
  if (readers->scope() != scope) [[unlikely]]
    readers->enter(scope);
  return *readers;
}

class RegistrySerde final : public Serde {
 public:
  explicit RegistrySerde(Scope scope) : scope_(std::make_shared<const Scope>(std::move(scope))) {}

  [[nodiscard]] std::string_view subject() const override { return scope_->subject; }
  [[nodiscard]] std::string_view name() const override { return registry_name; }
  [[nodiscard]] Traits traits() const override { return {.documents = true, .projects = true}; }

  [[nodiscard]] Result<CompiledSchemaPtr> schema_by_id(std::int32_t id) const override {
    std::string marker(1, '\0');
    append_big_endian(marker, id);
    return SLUICE_TRY(scope_->find(marker)).schema;
  }

  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override {
    Readers& readers = readers_in(scratch, scope_, input.projection);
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
  ScopePtr scope_;
};

}  // namespace

Result<bool> goes_by_prefix(const std::shared_ptr<RegistrySchemas>& schemas,
                            const std::string& subject, const DecodeInput& input,
                            Scratch& scratch) {
  if (!has_prefix(input.bytes)) return false;
  const Bytes header = marker_header(input);
  if (header.empty()) return true;
  Readers* readers = scratch.memo_as<Readers>();
  if (readers == nullptr || readers->scope()->schemas != schemas ||
      readers->scope()->subject != subject) {
    readers = &readers_in(scratch, std::make_shared<const Scope>(schemas, subject), nullptr);
  }
  return readers->prefix_fits_better(header, input.bytes, scratch);
}

SerdePtr registry_serde(std::shared_ptr<RegistrySchemas> schemas, schema::Style style,
                        Outage outage, std::string subject) {
  return std::make_shared<RegistrySerde>(
      Scope{std::move(schemas), std::move(subject), style, outage});
}

}  // namespace sluice::serde
