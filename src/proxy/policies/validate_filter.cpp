#include "proxy/policies/validate_filter.h"

#include <map>

#include "formats/serde/registry_schemas.h"
#include "formats/serde/registry_serde.h"
#include "kafka/protocol/records.h"

namespace sluice::proxy {
namespace {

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

}  // namespace

std::unique_ptr<RecordFilter> validate_filter(Requirement key, Requirement value) {
  return std::make_unique<ValidateFilter>(std::move(key), std::move(value));
}

}  // namespace sluice::proxy
