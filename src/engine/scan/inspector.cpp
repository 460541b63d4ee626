#include "engine/scan/inspector.h"

#include <utility>

#include "base/json/path/syntax.h"
#include "engine/filter/predicate.h"
#include "engine/script/script.h"

namespace sluice::scan {

using serde::Side;

FormatCounts& FormatCounts::operator+=(const FormatCounts& more) {
  for (std::size_t format = 0; format < filter::formats; ++format) {
    keys[format] += more.keys[format];
    values[format] += more.values[format];
  }
  return *this;
}

FormatInspector::FormatInspector(const ReadRequest& request) {
  using Subject = filter::Predicate::Subject;
  key_.content = request.search.key.has_value();
  if (const auto& script = request.filter.script()) {
    key_.content = key_.content || script->reads.key.any();
    value_.content = script->reads.value.any();
  }
  for (const filter::Predicate& test : request.filter.tests()) {
    const bool tests_for_null = !test.path && test.comparison.tests_presence;
    if (test.subject == Subject::Header || tests_for_null) continue;
    Need& need = test.subject == Subject::Key ? key_ : value_;
    need.content = true;
    // `$` alone takes a number or a string too.
    if (test.path &&
        (test.subject == Subject::Document || !test.path->syntax().query.segments.empty()))
      need.document = true;
    if (test.subject == Subject::Anywhere) key_.content = true;
  }
}

FormatInspector FormatInspector::of_matches(const ReadRequest& request) {
  using Part = filter::Target::Part;
  FormatInspector inspector(request);
  inspector.value_.content = inspector.value_.content || request.search.fields;
  for (const filter::Target& target : request.search.targets()) {
    if (target.part != Part::Key && target.part != Part::Value) continue;
    Need& need = target.part == Part::Key ? inspector.key_ : inspector.value_;
    need.content = true;
    if (target.path && !target.path->syntax().query.segments.empty()) need.document = true;
  }
  return inspector;
}

FormatInspector FormatInspector::of_everything() {
  FormatInspector inspector{ReadRequest()};
  inspector.key_ = inspector.value_ = {.content = true, .document = true};
  return inspector;
}

PayloadFormat FormatInspector::of_other_text(Bytes bytes, Side side, bool chosen) const {
  if (chosen && !need(side).document) return PayloadFormat::Plain;
  const PayloadFormat format = filter::guess_format(bytes);
  if (format == PayloadFormat::Text) return need(side).document ? format : PayloadFormat::Plain;
  // A key of eight bytes that starts with a zero is far more often a number.
  return format == PayloadFormat::Framed && side == Side::Key &&
                 bytes.size() == sizeof(std::int64_t)
             ? PayloadFormat::Binary
             : format;
}

PayloadFormat FormatInspector::of_flawed(record::Payload& field, Side side) const {
  if (!field.fell_back()) return PayloadFormat::Partial;
  // Where documents are expected, one that is stored as JSON text is searched as well as any.
  const PayloadFormat format = filter::guess_format(*field.bytes());
  if (format == PayloadFormat::Json && field.traits().documents)
    return of_text(field.bytes(), side, false);
  return format == PayloadFormat::Text || format == PayloadFormat::Json ||
                 format == PayloadFormat::Framed || format == PayloadFormat::Binary ||
                 format == PayloadFormat::Plain
             ? PayloadFormat::Unfit
             : format;
}

void FormatInspector::report(const std::string& topic, const FormatCounts& counts,
                             std::vector<Unsearched>& unsearched) const {
  for (const Side side : {Side::Key, Side::Value}) {
    if (!searches(side)) continue;
    const auto& of_side = side == Side::Key ? counts.keys : counts.values;
    // Among JSON, a line of plain text is a record that has no such field, as in many logs.
    const bool has_json = of_side[std::to_underlying(PayloadFormat::Json)] > 0;
    for (auto format =
             std::to_underlying(has_json ? PayloadFormat::BrokenJson : PayloadFormat::Text);
         format < filter::formats; ++format) {
      if (of_side[format] > 0)
        unsearched.push_back({topic, side, static_cast<PayloadFormat>(format), of_side[format]});
    }
  }
}

}  // namespace sluice::scan
