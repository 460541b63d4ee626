#include "proxy/policies/view_serdes.h"

#include <algorithm>

#include "engine/filter/format.h"
#include "engine/filter/predicate.h"
#include "engine/script/script.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/registry_schemas.h"
#include "formats/serde/registry_serde.h"

namespace sluice::proxy {
namespace {

using Subject = filter::Predicate::Subject;

/// Whether a record seems to name a schema, in a prefix or a header.
bool names_a_schema(const Record& record, serde::Side side) {
  const NullableBytes bytes = side == serde::Side::Key ? record.key : record.value;
  if (!bytes) return false;
  if (bytes->size() >= serde::id_marker_size && bytes->front() == 0) return true;
  const wire::RawRecord raw{.headers = record.stored_headers};
  return !serde::marker_header({.side = side, .record = &raw}).empty();
}

}  // namespace

ViewSerdes::ViewSerdes(const serde::Catalog& catalog, std::string topic,
                       const filter::CompiledFilter& filter)
    : catalog_(catalog), topic_(std::move(topic)) {
  if (const auto& script = filter.script()) {
    key_.due = script->reads.key.any();
    value_.due = script->reads.value.any();
  }
  for (const filter::Predicate& test : filter.tests()) {
    if (test.subject == Subject::Key || test.subject == Subject::Anywhere) key_.due = true;
    if (test.subject != Subject::Key && test.subject != Subject::Header) value_.due = true;
  }
}

Result<> ViewSerdes::choose_for(std::span<const Record> records) {
  SLUICE_TRY(choose(serde::Side::Key, records, key_, serdes_.key));
  return choose(serde::Side::Value, records, value_, serdes_.value);
}

bool ViewSerdes::misreads(const Record& record) const {
  if (!value_.by_default || !record.value || filter::is_bracketed(*record.value)) return false;
  if (names_a_schema(record, serde::Side::Value)) return value_.framed == nullptr;
  return filter::guess_format(*record.value) > filter::PayloadFormat::Text;
}

Result<> ViewSerdes::choose(serde::Side side, std::span<const Record> records, Choice& choice,
                            serde::SerdePtr& serde) {
  if (choice.due) {
    const serde::SerdePtr own = SLUICE_TRY(catalog_.own(topic_, side));
    const auto* const automatic = own->as_auto();
    choice.by_default = automatic != nullptr;
    if (automatic == nullptr) {
      serde = SLUICE_TRY(catalog_.reader(topic_, side)).serde;
    } else if (automatic->has_registry()) {
      const serde::SerdeChoice by_registry{.serde = std::string(serde::registry_name)};
      const serde::Catalog framed = SLUICE_TRY(catalog_.with(by_registry, by_registry));
      choice.framed = SLUICE_TRY(framed.reader(topic_, side)).serde;
    }
    choice.due = false;
  }
  if (!choice.framed) return {};
  const auto is_framed = [side](const Record& record) { return names_a_schema(record, side); };
  serde = std::ranges::any_of(records, is_framed) ? choice.framed : serde::string_serde();
  return {};
}

}  // namespace sluice::proxy
