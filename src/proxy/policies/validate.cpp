#include <chrono>
#include <filesystem>
#include <map>
#include <memory>

#include "formats/serde/registry_schemas.h"
#include "formats/serde/registry_serde.h"
#include "kafka/protocol/records.h"
#include "proxy/policies/entry.h"
#include "proxy/policies/policies.h"
#include "proxy/policies/validate_check.h"
#include "proxy/policies/validate_subject.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {
namespace {

/// What a topic's keys, or its values, must be: of a fixed `format`, or of a version of a
/// `subject`. With neither, anything will do.
struct Requirement {
  RequiredFormat format;
  std::shared_ptr<SubjectSchemas> subject;
  /// After a schema id that the subject lacks, later batches reuse the registry's answers for this
  /// long.
  SubjectSchemas::Clock::duration reuse_answers_for = {};
};

/// Checks one topic's keys, or its values. A marker is the schema id or GUID that a record names,
/// and is foreign if the subject has no such version.
class SideCheck {
 public:
  SideCheck(serde::Side side, Requirement required)
      : side_(side),
        required_(std::move(required)),
        check_(required_.format ? required_.format() : nullptr) {}

  void begin() {
    const auto now = SubjectSchemas::Clock::now();
    if (met_foreign_ && now < began_ + required_.reuse_answers_for) return;
    began_ = now;
    met_foreign_ = false;
    refused_.clear();
    foreign_guids_ = 0;
  }

  Result<> run(NullableBytes bytes, const Record& record) {
    if (!bytes) return {};
    if (check_) return check_(*bytes);
    return required_.subject ? run_registered(*bytes, record) : Result<>();
  }

 private:
  /// Each foreign GUID costs a question to the registry, and the first has already failed the
  /// batch.
  static constexpr int most_foreign_guids = 3;

  struct Known {
    CompiledVersion found;
    FormatValidator check;
  };

  /// As in Confluent's deserializers, a marker in a header wins over one at the start of the data.
  Result<> run_registered(Bytes bytes, const Record& record) {
    const wire::RawRecord raw{.headers = record.stored_headers};
    const Bytes header = serde::marker_header({.side = side_, .record = &raw});
    if (header.empty()) {
      if (has_marker_header(record)) {
        return fail(Fault::Invalid, "the header {} holds no schema id",
                    serde::marker_header_name(side_));
      }
      if (bytes.size() < serde::id_marker_size || bytes.front() != 0) {
        return fail(Fault::Invalid, "it has no schema id, in its first bytes or in a header");
      }
      Known* const known = SLUICE_TRY(find(bytes.substr(0, serde::id_marker_size)));
      return known->check(bytes.substr(serde::id_marker_size));
    }
    const auto [marker, indexes] = serde::split_marker_header(header);
    Known* const known = SLUICE_TRY(find(marker));
    return known->check(known->found.indexed ? Bytes(indexed_.assign(indexes).append(bytes))
                                             : bytes);
  }

  /// Whether the record has a marker header that is not null, whatever it holds.
  [[nodiscard]] bool has_marker_header(const Record& record) const {
    bool has = false;
    wire::HeaderReader reader(record.stored_headers);
    for (wire::RawHeader header; reader.next(header);) {
      if (header.name == serde::marker_header_name(side_)) has = header.value.has_value();
    }
    return has;
  }

  Result<Known*> find(Bytes marker) {
    if (const auto known = known_.find(marker); known != known_.end()) return &known->second;
    if (const auto refused = refused_.find(marker); refused != refused_.end())
      return fail(refused->second);
    const bool by_guid = marker.size() == serde::guid_marker_size;
    if (by_guid && foreign_guids_ == most_foreign_guids) {
      return fail(
          Fault::Invalid,
          "its schema was not looked up, as the batch names too many that the subject lacks");
    }
    const auto found = required_.subject->find(marker, began_);
    if (found) return &known_.emplace(marker, Known{*found, found->format()}).first->second;
    const bool foreign = found.error().fault == Fault::NotFound;
    met_foreign_ |= foreign;
    if (by_guid && foreign) ++foreign_guids_;
    if (by_guid || !foreign) refused_.emplace(marker, found.error());
    return fail(found.error());
  }

  const serde::Side side_;
  const Requirement required_;
  FormatValidator check_;
  /// By marker. Only the subject's own schemas get here.
  std::map<std::string, Known, std::less<>> known_;
  /// By marker: the batch's refusals that it would take a question to the registry to repeat.
  std::map<std::string, Error, std::less<>> refused_;
  std::string indexed_;
  SubjectSchemas::Clock::time_point began_;
  bool met_foreign_ = false;
  int foreign_guids_ = 0;
};

ProduceVerdict refusal(std::string_view side, const Error& error) {
  if (error.fault == Fault::Unavailable) return ProduceVerdict::retry(error.message);
  return ProduceVerdict::reject(error.within(side).message);
}

/// Rejects the produced records whose key or value is not as required. A null always passes.
class ValidateFilter final : public RecordFilter {
 public:
  ValidateFilter(Requirement key, Requirement value)
      : key_(serde::Side::Key, std::move(key)), value_(serde::Side::Value, std::move(value)) {}

  void begin(const RecordBatch& /*batch*/) override {
    key_.begin();
    value_.begin();
  }

  ProduceVerdict on_produce(const Record& record) override {
    if (const Result<> valid = key_.run(record.key, record); !valid)
      return refusal("key", valid.error());
    if (const Result<> valid = value_.run(record.value, record); !valid)
      return refusal("value", valid.error());
    return ProduceVerdict::accept();
  }

 private:
  SideCheck key_;
  SideCheck value_;
};

/// What the `key` or `value` setting asks for on each topic. It does not block.
using RequirementOf = std::function<Requirement(const std::string& topic)>;

/// The subject of a topic's keys or values: that of the first serde rule that makes a choice for
/// them, or else TOPIC-key or TOPIC-value.
std::string subject_of(const std::string& topic, serde::Side side,
                       const std::vector<serde::Rule>& rules) {
  std::string own = topic + (side == serde::Side::Key ? "-key" : "-value");
  for (const serde::Rule& rule : rules) {
    const serde::SerdeChoice& choice = side == serde::Side::Key ? rule.key : rule.value;
    if ((choice.serde || choice.schema || choice.subject) && TopicGlobs{rule.topics}.cover(topic))
      return choice.subject.value_or(own);
  }
  return own;
}

Result<RequiredFormat> read_schema_file(const Setting& setting,
                                        const std::filesystem::path& directory) {
  SLUICE_TRY(setting.expect_keys({"schema", "proto_path"}));
  const Setting* const schema = SLUICE_TRY(setting.need("schema"));
  std::vector<std::string> folders;
  if (const Setting* proto_path = setting.find("proto_path")) {
    for (const std::string& folder : SLUICE_TRY(texts_of(*proto_path)))
      folders.push_back(directory / folder);
  }
  const std::string file = directory / SLUICE_TRY(text_of(*schema));
  return file_format(file, folders).transform_error([&](const Error& error) {
    return error.within(schema->origin + ": schema");
  });
}

Result<RequirementOf> read_requirement(const Setting* setting, serde::Side side,
                                       const PolicySetup& setup,
                                       const std::shared_ptr<RegistryGate>& gate,
                                       RecordRule::Options options) {
  RequiredFormat format;
  if (setting != nullptr && setting->scalar == "registry") {
    if (!setup.registry) return setting->refuse("is registry, and the listener's cluster has none");
    // Batches that wait their turn at the registry would slow down the producers being observed.
    const std::chrono::seconds reuse_answers_for{options.observe ? 1 : 0};
    return [side, gate, reuse_answers_for, registry = setup.registry, cache = setup.subjects,
            rules = setup.serdes](const std::string& topic) {
      return Requirement{.subject = std::make_shared<SubjectSchemas>(subject_of(topic, side, rules),
                                                                     registry, gate, cache),
                         .reuse_answers_for = reuse_answers_for};
    };
  }
  if (setting != nullptr) {
    const bool has_file = setting->kind == Setting::Kind::Map;
    if (!has_file && setting->scalar != "json")
      return setting->refuse("must be json, registry or {schema: FILE}");
    format = has_file ? SLUICE_TRY(read_schema_file(*setting, setup.directory)) : json_format();
  }
  return [format](const std::string& /*topic*/) { return Requirement{.format = format}; };
}

}  // namespace

Result<ChooseRule> make_validate(const Setting& settings, const PolicySetup& setup) {
  SLUICE_TRY(settings.expect_keys({"topics", "key", "value", "mode"}));
  const TopicGlobs topics = SLUICE_TRY(TopicGlobs::of(settings));
  if (settings.find("key") == nullptr && settings.find("value") == nullptr) {
    return fail(Fault::Invalid, "{}: validate needs key, value or both", settings.origin);
  }
  const RecordRule::Options options{
      .observe = SLUICE_TRY(chooses(settings, "mode", "enforce", "observe"))};
  const auto gate = std::make_shared<RegistryGate>();
  const RequirementOf of_key =
      SLUICE_TRY(read_requirement(settings.find("key"), serde::Side::Key, setup, gate, options));
  const RequirementOf of_value = SLUICE_TRY(
      read_requirement(settings.find("value"), serde::Side::Value, setup, gate, options));

  const auto rules = std::make_shared<RuleCache>([=](const std::string& topic) -> RuleCache::Rule {
    if (!topics.cover(topic)) return nullptr;
    return std::make_shared<RecordRule>(
        [key = of_key(topic), value = of_value(topic)] {
          return std::make_unique<ValidateFilter>(key, value);
        },
        options);
  });
  return [rules](const std::string& topic, const Context& /*context*/) { return rules->of(topic); };
}

}  // namespace sluice::proxy
