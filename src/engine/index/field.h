#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json/path/syntax.h"
#include "sluice/result.h"

// A field is a part of a record in one spelling, which `filter::Target::parse` reads: `$` for the
// value, `key:$` for the key, either with a path's steps after it, or `header:NAME`.

namespace sluice::index {

inline constexpr std::string_view value_field = "$";
inline constexpr std::string_view key_field = "key:$";

/// The field of a target as a user types it, such as `$['id']` or `key`.
Result<std::string> parse_field(std::string_view text);

std::string header_field(std::string_view name);

/// Adds to `field` the first of `segments` that are names, indexes or wildcards, and gives how many
/// those were. All that the segments select lies within the result.
std::size_t extend_field(std::string& field, std::span<const json::path::Segment> segments);

/// Whether `inner` is `outer`, or lies within it.
bool is_within(std::string_view inner, std::string_view outer);

}  // namespace sluice::index
