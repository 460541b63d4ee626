#include "proxy/chain/error_response.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "sluice/wire/messages/alter_replica_log_dirs.h"
#include "sluice/wire/messages/alter_user_scram_credentials.h"
#include "sluice/wire/messages/fetch.h"

// Nearly every response mirrors its request. The code goes to the outermost place that has room for
// it. On the way there, an array gets an entry for each one in the request's first array at that
// depth, and repeats the fields that name it. The tables below hold the exceptions.

namespace sluice::proxy {

namespace {

using wire::ApiKey;
using wire::FieldLayout;
using wire::TypeLayout;

/// The APIs whose responses have the code on each entry as well as at the top.
constexpr std::array repeats_the_code{ApiKey::Fetch, ApiKey::Metadata, ApiKey::ElectLeaders,
                                      ApiKey::AlterPartitionReassignments,
                                      ApiKey::DescribeUserScramCredentials};

/// The fields that name an entry, a row for each. A request may use any spelling in the row.
constexpr std::array<std::array<std::string_view, 4>, 12> naming_fields{{
    {"name", "topic", "topic_name", "user"},
    {"index", "partition", "partition_index", "partition_id"},
    {"topic_id"},
    {"group_id"},
    {"key"},
    {"transactional_id"},
    {"producer_id"},
    {"resource_type"},
    {"resource_name"},
    {"entity"},
    {"entity_type"},
    {"entity_name"},
}};

/// Fields whose defaults a client could take for an answer. They become -1 or null.
constexpr std::array<std::pair<ApiKey, std::string_view>, 12> unknown_values{{
    {ApiKey::Produce, "base_offset"},
    {ApiKey::Fetch, "high_watermark"},
    {ApiKey::OffsetFetch, "committed_offset"},
    {ApiKey::FindCoordinator, "node_id"},
    {ApiKey::FindCoordinator, "port"},
    {ApiKey::DeleteRecords, "low_watermark"},
    {ApiKey::InitProducerId, "producer_epoch"},
    {ApiKey::JoinGroup, "protocol_name"},
    {ApiKey::CreateDelegationToken, "issue_timestamp_ms"},
    {ApiKey::CreateDelegationToken, "expiry_timestamp_ms"},
    {ApiKey::CreateDelegationToken, "max_timestamp_ms"},
    {ApiKey::DescribeClientQuotas, "entries"},
}};

/// Error messages are cut to this size, as each entry repeats the message and a string's size is
/// limited.
constexpr std::size_t longest_message = 1024;

/// A part of the request. A null has no `at`.
struct Source {
  const TypeLayout* type = nullptr;
  const char* at = nullptr;

  [[nodiscard]] Source unwrapped() const {
    return type->kind == wire::FieldKind::Nullable ? Source{type->element, type->elements(at).data}
                                                   : *this;
  }
  [[nodiscard]] Source member(const FieldLayout& field) const {
    return Source{field.type, at + field.offset}.unwrapped();
  }
};

const TypeLayout& unwrapped(const TypeLayout* type) {
  return *(type->kind == wire::FieldKind::Nullable ? type->element : type);
}

/// Where to write a value of `type`. A nullable one stops being null.
template <typename T = char>
T* place(const TypeLayout& type, char* at) {
  return static_cast<T*>(type.kind == wire::FieldKind::Nullable ? type.add(at) : at);
}

void make_unknown(const TypeLayout& type, char* at) {
  if (type.kind == wire::FieldKind::Nullable) {
    type.clear(at);
  } else {
    std::memset(at, 0xff, type.size);
  }
}

bool is_code(const FieldLayout& field) {
  return field.name == "error_code" || field.name == "partition_error_code";
}

/// Fills in an error response from its request, by walking the layouts of both.
class Mirror {
 public:
  Mirror(ApiKey key, wire::Version version, wire::ErrorCode code, std::string_view message)
      : key_(key), version_(version), code_(code), message_(message) {}

  void fill_top(const TypeLayout& type, char* at, Source request) const {
    const bool has_code = mark(type, at);
    // The entries of DescribeLogDirs are the broker's folders, which the request does not name.
    if (key_ == ApiKey::DescribeLogDirs) return;
    if (!has_code || std::ranges::contains(repeats_the_code, key_)) fill_arrays(type, at, request);
  }

 private:
  [[nodiscard]] bool present(const FieldLayout& field) const {
    return field.versions.contains(version_);
  }

  /// Sets the error fields of one struct, and says whether it has a field for the code.
  bool mark(const TypeLayout& type, char* at) const {
    bool has_code = false;
    for (const FieldLayout& field : type.fields) {
      if (!present(field)) continue;
      char* const to = at + field.offset;
      if (is_code(field)) {
        *place<wire::ErrorCode>(*field.type, to) = code_;
        has_code = true;
      } else if (field.name == "error_message") {
        // A client has its own words for a null.
        if (field.type->kind == wire::FieldKind::Nullable) field.type->clear(to);
        if (!message_.empty()) *place<std::string>(*field.type, to) = message_;
      } else if (unwrapped(field.type).kind == wire::FieldKind::Records) {
        *place<Bytes>(*field.type, to) = "";
      } else if (std::ranges::contains(unknown_values, std::pair(key_, field.name))) {
        make_unknown(*field.type, to);
      }
    }
    return has_code;
  }

  [[nodiscard]] bool has_room_for_code(const TypeLayout& type) const {
    if (type.element != nullptr) return has_room_for_code(*type.element);
    return std::ranges::any_of(type.fields, [&](const FieldLayout& field) {
      return present(field) && (is_code(field) || has_room_for_code(*field.type));
    });
  }

  void fill_arrays(const TypeLayout& type, char* at, Source request) const {
    const auto entries = std::ranges::find_if(request.type->fields, [&](const FieldLayout& field) {
      return present(field) && unwrapped(field.type).kind == wire::FieldKind::Array;
    });
    if (entries == request.type->fields.end()) return;
    for (const FieldLayout& field : type.fields) {
      if (present(field) && field.type->kind == wire::FieldKind::Array &&
          has_room_for_code(*field.type)) {
        copy(*field.type, at + field.offset, request.member(*entries));
      }
    }
  }

  void fill_entry(const TypeLayout& type, char* at, Source entry) const {
    name_entry(type, at, entry);
    if (!mark(type, at)) fill_arrays(type, at, entry);
  }

  void name_entry(const TypeLayout& type, char* at, Source entry) const {
    for (const FieldLayout& field : type.fields) {
      const auto row = std::ranges::find_if(naming_fields, [&](const auto& names) {
        return std::ranges::contains(names, field.name);
      });
      if (!present(field) || row == naming_fields.end()) continue;
      // An entry that is only a name or a number goes to the first such field.
      if (entry.type->kind != wire::FieldKind::Struct)
        return copy(*field.type, at + field.offset, entry);
      for (const FieldLayout& theirs : entry.type->fields) {
        if (present(theirs) && std::ranges::contains(*row, theirs.name)) {
          copy(*field.type, at + field.offset, entry.member(theirs));
        }
      }
    }
  }

  void copy(const TypeLayout& wrapped, char* to, Source from) const {
    if (from.at == nullptr) {
      if (wrapped.kind == wire::FieldKind::Nullable) wrapped.clear(to);
      return;
    }
    const TypeLayout& type = unwrapped(&wrapped);
    if (type.kind == wire::FieldKind::Array) {
      char* const array = place(wrapped, to);
      const wire::Elements entries = from.type->elements(from.at);
      for (std::size_t i = 0; i < entries.count; ++i) {
        fill_entry(*type.element, static_cast<char*>(type.add(array)),
                   {from.type->element, entries.data + (i * from.type->element->size)});
      }
    } else if (type.kind != from.type->kind || type.size != from.type->size) {
      return;
    } else if (type.kind == wire::FieldKind::String) {
      *place<std::string>(wrapped, to) = *reinterpret_cast<const std::string*>(from.at);
    } else {
      std::memcpy(place(wrapped, to), from.at, type.size);
    }
  }

  ApiKey key_;
  wire::Version version_;
  wire::ErrorCode code_;
  std::string_view message_;
};

/// The Java consumer reads no partition of a response that has a code at the top. It only opens a
/// new session, and the application sees an empty topic. So the request that opens one has the code
/// on its partitions alone.
void show_to_application(const wire::FetchRequest& request, wire::FetchResponse& response) {
  const bool names_partitions = std::ranges::any_of(
      request.topics, [](const auto& topic) { return !topic.partitions.empty(); });
  if (request.session_epoch <= 0 && names_partitions) response.error_code = wire::ErrorCode::None;
}

/// An AlterReplicaLogDirs response has the topics of all folders in one array.
wire::AlterReplicaLogDirsResponse refuse(const wire::AlterReplicaLogDirsRequest& request,
                                         wire::ErrorCode code) {
  wire::AlterReplicaLogDirsResponse response;
  for (const auto& folder : request.dirs) {
    for (const auto& topic : folder.topics) {
      auto& result = response.results.emplace_back();
      result.topic_name = topic.name;
      for (const std::int32_t partition : topic.partitions) {
        result.partitions.push_back({.partition_index = partition, .error_code = code});
      }
    }
  }
  return response;
}

/// An AlterUserScramCredentials response has one entry for each user, however many changes name
/// them.
wire::AlterUserScramCredentialsRequest each_user_once(
    const wire::AlterUserScramCredentialsRequest& request) {
  std::set<std::string> users;
  for (const auto& each : request.deletions) users.insert(each.name);
  for (const auto& each : request.upsertions) users.insert(each.name);
  wire::AlterUserScramCredentialsRequest plain;
  for (const std::string& user : users) plain.deletions.push_back({.name = user});
  return plain;
}

}  // namespace

std::shared_ptr<void> error_response(const wire::Api& api, const void* request,
                                     wire::Version version, wire::ErrorCode code,
                                     std::string_view message) {
  if (api.key == ApiKey::AlterReplicaLogDirs) {
    return std::make_shared<wire::AlterReplicaLogDirsResponse>(
        refuse(*static_cast<const wire::AlterReplicaLogDirsRequest*>(request), code));
  }
  wire::AlterUserScramCredentialsRequest users;
  if (api.key == ApiKey::AlterUserScramCredentials) {
    users = each_user_once(*static_cast<const wire::AlterUserScramCredentialsRequest*>(request));
    request = &users;
  }

  auto response = api.response->make();
  Mirror(api.key, version, code, message.substr(0, longest_message))
      .fill_top(*api.response->type, static_cast<char*>(response.get()),
                {api.request->type, static_cast<const char*>(request)});
  if (api.key == ApiKey::Fetch) {
    show_to_application(*static_cast<const wire::FetchRequest*>(request),
                        *static_cast<wire::FetchResponse*>(response.get()));
  }
  return response;
}

}  // namespace sluice::proxy
