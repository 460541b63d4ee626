#include "formats/registry/open.h"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>

#include "formats/registry/answers.h"
#include "formats/registry/transport.h"

namespace sluice::registry {
namespace {

using Found = Result<std::optional<RegisteredSchema>>;

/// A registry cuts a long list of subjects off at a multiple of this.
constexpr std::size_t page_unit = 1000;

/// Whether every registry serves a path. One that does not may say so in any form.
enum class Served { Always, BySome };

std::unexpected<Error> unexpected_reply(const Reply& reply) {
  const auto code = read_error_code(reply.body);
  if (code && reply.status != 200 && reply.status != 404) {
    return reply.failure(Fault::Invalid,
                         formatted("it answered HTTP {}, error code {}", reply.status, *code));
  }
  return reply.failure(
      Fault::Invalid,
      formatted("its answer (HTTP {}) is not a Schema Registry's; check the URL's port and path",
                reply.status));
}

/// What `read` makes of a reply that has to be a success.
template <typename T>
Result<T> content_of(const Reply& reply, std::optional<T> (*read)(std::string_view)) {
  auto content = reply.status == 200 ? read(reply.body) : std::nullopt;
  if (!content) return unexpected_reply(reply);
  return *std::move(content);
}

class RestRegistry final : public RegistryClient {
 public:
  explicit RestRegistry(net::RegistrySettings settings) : transport_(std::move(settings)) {}

  [[nodiscard]] Found by_id(std::int32_t id, const std::string& subject) const override {
    const std::string query = subject.empty() ? "" : "?subject=" + net::url_encode(subject);
    auto schema = SLUICE_TRY(schema_at(formatted("/schemas/ids/{}{}", id, query), Served::Always));
    if (schema) schema->id = id;
    return schema;
  }

  [[nodiscard]] Found by_guid(std::string_view guid) const override {
    return schema_at("/schemas/guids/" + net::url_encode(std::string(guid)), Served::BySome);
  }

  [[nodiscard]] Found by_subject(const std::string& subject,
                                 std::optional<std::int32_t> version) const override {
    auto schema = SLUICE_TRY(version ? version_at(subject, formatted("{}?deleted=true", *version))
                                     : highest_version(subject));
    if (schema) schema->subject = subject;
    return schema;
  }

  [[nodiscard]] Result<std::vector<std::string>> subjects() const override {
    std::set<std::string> names;
    std::size_t before = 0;
    // A registry that has no pages gives the same names again.
    do {
      before = names.size();
      const std::string page = before == 0 ? "" : formatted("?offset={}", before);
      const auto more =
          SLUICE_TRY(content_of(SLUICE_TRY(transport_.get("/subjects" + page)), read_names));
      names.insert(more.begin(), more.end());
    } while (names.size() > before && names.size() % page_unit == 0);
    return std::vector(names.begin(), names.end());
  }

  [[nodiscard]] Result<std::vector<std::int32_t>> versions(
      const std::string& subject) const override {
    auto numbers = SLUICE_TRY(listed_versions(subject));
    if (!numbers.empty()) return numbers;
    // Confluent's registry looks through its other contexts for a version, but not for this list.
    const auto latest = SLUICE_TRY(version_at(subject, "latest"));
    return latest ? listed_versions(home_of(*latest, subject)) : numbers;
  }

  [[nodiscard]] Result<std::vector<WriteRule>> rules(const std::string& subject) const override {
    // A login that may read schemas often may not read their configuration.
    const auto reply = transport_.get("/config/" + net::url_encode(subject));
    if (!reply && reply.error().fault != Fault::Denied) return fail(reply.error());
    if (!reply || reply->status != 200) return {};
    return content_of(*reply, read_configured_rules);
  }

 private:
  static std::string versions_path(const std::string& subject) {
    return formatted("/subjects/{}/versions", net::url_encode(subject));
  }

  /// `subject`, in the context where the registry found `schema` for it.
  static std::string home_of(const RegisteredSchema& schema, const std::string& subject) {
    return context_of(schema.stored_under).empty() ? subject : schema.stored_under;
  }

  [[nodiscard]] Result<std::vector<std::int32_t>> listed_versions(
      const std::string& subject) const {
    const Reply reply = SLUICE_TRY(transport_.get(versions_path(subject)));
    if (SLUICE_TRY(says_absent(reply, Served::Always))) return {};
    auto numbers = SLUICE_TRY(content_of(reply, read_numbers));
    std::ranges::sort(numbers);
    return numbers;
  }

  [[nodiscard]] Found version_at(const std::string& subject, std::string_view which) const {
    return schema_at(formatted("{}/{}", versions_path(subject), which), Served::Always);
  }

  /// Apicurio 2 compares versions as text, so its latest of twelve is 9. Version 1 is the last in
  /// either order only when it is alone.
  [[nodiscard]] Found highest_version(const std::string& subject) const {
    auto latest = SLUICE_TRY(version_at(subject, "latest"));
    if (!latest || latest->version == 1) return latest;
    const std::string home = home_of(*latest, subject);
    const auto numbers = SLUICE_TRY(listed_versions(home));
    for (const std::int32_t number : numbers | std::views::reverse) {
      if (number <= latest->version) break;
      if (auto higher = SLUICE_TRY(version_at(home, std::to_string(number)))) return higher;
    }
    return latest;
  }

  [[nodiscard]] Found schema_at(const std::string& path, Served served) const {
    const Reply reply = SLUICE_TRY(transport_.get(path));
    if (SLUICE_TRY(says_absent(reply, served))) return std::nullopt;
    SchemaAnswer answer = SLUICE_TRY(content_of(reply, read_schema));
    if (!answer.has_known_type) {
      return reply.failure(Fault::Unsupported, "the schema is not Avro, Protobuf or JSON Schema");
    }
    return std::move(answer.schema);
  }

  /// A wrong URL gets a 404 too, and must not pass for a registry that lacks every schema. Codes
  /// such as 40403 come only from the right URL. After any other, the URL has to prove itself.
  [[nodiscard]] Result<bool> says_absent(const Reply& reply, Served served) const {
    if (reply.status != 404) return false;
    const auto code = read_error_code(reply.body);
    if (code && *code / 100 == 404) return true;
    if (!code && served == Served::Always) return false;
    if (proven_ != reply.server.data()) {
      const Reply types = SLUICE_TRY(transport_.get("/schemas/types"));
      const auto names = SLUICE_TRY(content_of(types, read_names));
      if (types.server != reply.server || !std::ranges::contains(names, "AVRO")) return false;
      proven_ = reply.server.data();
    }
    return true;
  }

  Transport transport_;
  /// The server that last proved to be a Schema Registry, in `says_absent`.
  mutable std::atomic<const char*> proven_ = nullptr;
};

}  // namespace

Result<std::shared_ptr<const RegistryClient>> open(const net::RegistrySettings& settings) {
  if (settings.urls.empty()) return nullptr;
  // A line break would end the header that it is sent in.
  const std::string sent =
      settings.bearer_token + settings.logical_cluster + settings.identity_pool;
  if (std::ranges::any_of(sent, [](unsigned char c) { return c < ' '; })) {
    return fail(Fault::Invalid,
                "the schema registry's token, logical cluster and identity pool must each be one "
                "line of text");
  }
  return std::make_shared<RestRegistry>(settings);
}

bool is_same_registry(const net::RegistrySettings& one, const net::RegistrySettings& other) {
  return one.logical_cluster == other.logical_cluster &&
         std::ranges::find_first_of(one.urls, other.urls) != one.urls.end();
}

}  // namespace sluice::registry
