#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json/build.h"

// What a summary gives in place of records.

namespace sluice::aggregate {

/// The matches that share a value for each target of `--by`. Every text is JSON.
struct Group {
  /// One for each `--by`. A time is a number of epoch milliseconds.
  std::vector<std::string> by;
  std::uint64_t count = 0;
  /// One for each `--stat`: a number, or null when the group has no number to take it of.
  std::vector<std::string> stats;
};

/// The next groups of a summary, in the order to show them.
struct GroupPage {
  /// Up to 1,000, and at least one.
  std::span<const Group> groups;
  /// The largest count on any page.
  std::uint64_t largest = 0;
  bool first = false;
  /// The read stopped at a ceiling, so the groups are of only a part of the range.
  bool partial = false;
  bool last = false;
};

/// A value or a type, and how many records have it.
struct Occurrences {
  std::string text;
  std::uint64_t count = 0;
};

/// What some records have at one path.
struct FieldProfile {
  /// As a condition or `--by` takes it: `$.items[*].sku`, `key`, `header:trace-id`, or `value` for
  /// a value that is no JSON object or array.
  std::string path;
  /// The records that have it, be it null.
  std::uint64_t count = 0;
  /// null, boolean, number, string, array or object. Commonest first.
  std::vector<Occurrences> types;
  /// The commonest values that are not arrays or objects, as JSON. Commonest first.
  std::vector<Occurrences> top;
  /// How many such values there are. Absent when they were too many to count each one.
  std::optional<std::uint64_t> distinct;
  /// Each count in `top` may be too low by up to this, and a value that only this many records have
  /// may be missing from it. With 0 it is exact.
  std::uint64_t error = 0;
  /// One value that is not null, as JSON. A long one is cut short.
  std::optional<std::string> example;
};

/// All the fields of some records: the value's as they first came, then the key, then the headers.
struct FieldList {
  /// At least one.
  std::span<const FieldProfile> fields;
  /// How many records they are of.
  std::uint64_t records = 0;
  /// The read stopped at a ceiling.
  bool partial = false;
};

/// `{"by":["Oslo"],"count":12,"stats":{"sum:$.retries":31}}`, and `"partial":true` if the page is.
/// `stats` are the names, as `query::Search::stats` has them.
json::Object to_json(const Group& group, const GroupPage& page, std::span<const std::string> stats);

/// `{"path":"$.status","count":9,"records":10,"types":{"string":9},"distinct":2,
/// "top":[{"value":"PAID","count":7}],"error":0,"example":"PAID"}`, and `"partial":true` if the
/// list is. `distinct` and `example` may be null.
json::Object to_json(const FieldProfile& field, const FieldList& list);

}  // namespace sluice::aggregate
