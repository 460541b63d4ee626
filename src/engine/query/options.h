#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/json/build.h"
#include "base/json/members.h"
#include "engine/query/search.h"
#include "sluice/result.h"

namespace sluice::query {

/// The heading under which `--help` lists an option.
enum class Section { Filter, Summary, Decoding, Range, Limits };

/// How users spell one option of a `Search`.
struct Spelling {
  Section section = Section::Filter;
  /// In the API's JSON, such as "toOffset". Empty if only a flag sets it.
  std::string_view member;
  /// On the command line, such as "-c,--limit". Empty if only the JSON sets it.
  std::string_view flag;
  /// What `--help` calls the flag's value. Empty for a flag that takes none. With "@FILE" in it,
  /// the value may name a file to read. One in brackets may be left out, and is then empty.
  std::string_view value;
  std::string_view help;
  bool repeats = false;
  /// Options that share this word exclude each other.
  std::string_view rivals;
};

/// One option of a `Search`: its spellings, and the three functions that move its value.
struct SearchOption : Spelling {
  /// Sets it from text that a user typed. The error does not name the option.
  std::function<Result<>(Search&, std::string_view)> parse;
  /// Sets it from its member, and says whether that was there. A mistake is noted in the members.
  std::function<bool(Search&, json::Members&)> read;
  /// Adds its member, if it is set.
  std::function<void(const Search&, json::Object&)> write;
};

/// Every option, in the order of `--help`. To add one, give it a member of `Search` and a row here.
std::span<const SearchOption> search_options();

/// The option with this flag, which has to be in the table.
const SearchOption& option_for(std::string_view flag);

/// "give only one of A, B and C", for `option` and its rivals. `name` says which spelling to use.
std::string rivalry(const SearchOption& option, std::string_view Spelling::* name);

/// Reads the API's `Search` from `members`, and leaves other members alone. With `only`, it reads
/// just the members named there.
Search read_search(json::Members& members, std::span<const std::string_view> only = {});

/// The API's `Search`. `read_search` gives the same search back.
json::Object to_json(const Search& search);

/// The API's `RecordPlace`.
json::Object to_json(const RecordPlace& place);
RecordPlace read_place(json::Members& members);

/// Bytes a second, such as "10MB" or "10MB/s".
Result<std::uint64_t> parse_rate(std::string_view text);

/// Such as "jsonpath".
std::string_view name_of(filter::FilterMode mode);

}  // namespace sluice::query
