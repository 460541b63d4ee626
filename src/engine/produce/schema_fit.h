#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json/parser.h"
#include "formats/schema/codec.h"
#include "formats/schema/shape.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Brings input into the form that one schema wants, be it Avro, Protobuf or JSON Schema. Not
/// thread-safe.
class SchemaFit {
 public:
  explicit SchemaFit(schema::CodecPtr codec)
      : codec_(std::move(codec)), shape_(schema::shape_of(*codec_)) {}

  /// Appends a CSV row, which is an object of strings and nulls, with the types of the schema's
  /// fields. A cell stays a string if its field takes one, or if it spells nothing that it takes.
  void append_typed(std::string& out, json::Node row);

  /// The members of `value` that the schema forbids.
  [[nodiscard]] std::vector<schema::UnknownMember> unknown_members(json::Node value) const;

 private:
  /// What the field of one column takes.
  struct Column {
    bool known = false;
    bool required = false;
    bool null = false;
    bool string = false;
    bool number = false;
    bool boolean = false;
    bool container = false;
    /// A point in time, which may be given as a count from 1970.
    bool moment = false;
  };

  [[nodiscard]] Column column_named(std::string_view name) const;
  void append_cell(std::string& out, const Column& column, std::string_view text);

  schema::CodecPtr codec_;
  schema::Shape shape_;
  /// Worked out from the first row, as every row has the same columns.
  std::vector<Column> columns_;
  json::Parser parser_;
};

/// Appends `value` without the members that `unknown_members` lists.
void append_without(std::string& out, json::Node value,
                    std::span<const schema::UnknownMember> unknown_members);

/// Refuses a document in which an object has two members of one name.
Result<> check_repeated_members(json::Node value);

}  // namespace sluice::produce
