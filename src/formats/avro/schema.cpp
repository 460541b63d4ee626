#include "formats/avro/schema.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/core/strings.h"
#include "formats/avro/decimal.h"
#include "formats/schema/document.h"

namespace sluice::avro {
namespace {

using json::Node;
using schema::DocumentPath;

/// How deep types may be written inside each other. Named ones can go deeper, by referring to each
/// other.
constexpr std::size_t max_nesting = 256;

/// The names of the primitive types, in the order of `AvroKind`.
constexpr std::array<std::string_view, 8> primitives = {"null",  "boolean", "int",   "long",
                                                        "float", "double",  "bytes", "string"};

struct LogicalName {
  std::string_view name;
  AvroKind kind;
  Logical logical;
  int scale = 0;
  std::size_t size = 0;
};

constexpr auto logical_names = std::to_array<LogicalName>({
    {"big-decimal", AvroKind::Bytes, Logical::BigDecimal},
    {"uuid", AvroKind::String, Logical::Uuid},
    {"uuid", AvroKind::Fixed, Logical::Uuid, 0, 16},
    {"duration", AvroKind::Fixed, Logical::Duration, 0, 12},
    {"date", AvroKind::Int, Logical::Date},
    {"time-millis", AvroKind::Int, Logical::Time, 3},
    {"time-micros", AvroKind::Long, Logical::Time, 6},
    {"timestamp-millis", AvroKind::Long, Logical::Timestamp, 3},
    {"timestamp-micros", AvroKind::Long, Logical::Timestamp, 6},
    {"timestamp-nanos", AvroKind::Long, Logical::Timestamp, 9},
    {"local-timestamp-millis", AvroKind::Long, Logical::LocalTimestamp, 3},
    {"local-timestamp-micros", AvroKind::Long, Logical::LocalTimestamp, 6},
    {"local-timestamp-nanos", AvroKind::Long, Logical::LocalTimestamp, 9},
});

/// Blanks `//` and `/* */` comments out, so that the rest keeps its lines and columns.
std::string without_comments(std::string text) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (quoted && text[at] == '\\') ++at;
    if (quoted || text[at] != '/') continue;
    std::size_t end = at;
    if (text[at + 1] == '/') {
      end = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (text[at + 1] == '*') {
      end = text.find("*/", at + 2);
      if (end == std::string::npos) break;
      end += 2;
    }
    for (std::size_t blank = at; blank < end; ++blank) {
      if (text[blank] != '\n') text[blank] = ' ';
    }
  }
  return text;
}

/// The member `name` of `object`. If the name is repeated, the last one counts.
std::optional<Node> attribute(Node object, std::string_view name) {
  std::optional<Node> found;
  for (const Node child : object.children()) {
    if (child.name().text() == name) found = child;
  }
  return found;
}

std::optional<std::string_view> text_attribute(Node object, std::string_view name) {
  const auto found = attribute(object, name);
  if (!found || found->kind() != json::Kind::String) return std::nullopt;
  return found->text();
}

/// The integer under `name`: `absent` when there is none, and negative when it is not a count.
int count_attribute(Node object, std::string_view name, int absent = -1) {
  const auto found = attribute(object, name);
  return found ? parse_integer<int>(found->text()).value_or(-1) : absent;
}

Result<Node> list_attribute(Node object, std::string_view name, const DocumentPath& place) {
  const auto found = attribute(object, name);
  if (found && found->kind() == json::Kind::Array) return *found;
  return place.refuse("\"{}\" is required, as an array", name);
}

Result<std::string_view> name_attribute(Node object, const DocumentPath& place) {
  const auto name = text_attribute(object, "name");
  if (name && !name->empty()) return *name;
  return place.refuse("\"name\" is required, as a string");
}

void set_decimal(AvroType& type, Node object) {
  const int precision = count_attribute(object, "precision");
  const int scale = count_attribute(object, "scale", 0);
  const double digits_held = (8 * static_cast<double>(type.size) - 1) * std::log10(2.0);
  const bool held =
      type.kind == AvroKind::Bytes ||
      (type.kind == AvroKind::Fixed && type.size <= max_decimal_size && precision <= digits_held);
  if (!held || precision < 1 || scale < 0 || scale > precision) return;
  type.logical = Logical::Decimal;
  type.precision = precision;
  type.scale = scale;
}

/// A logical type that is unknown or wrongly used leaves the base type.
void set_logical(AvroType& type, Node object) {
  const auto name = text_attribute(object, "logicalType");
  if (name == "decimal") set_decimal(type, object);
  for (const LogicalName& known : logical_names) {
    if (name != known.name || type.kind != known.kind || type.size != known.size) continue;
    type.logical = known.logical;
    type.scale = known.scale;
  }
}

std::string full_name(std::string_view name, std::string_view space) {
  if (name.starts_with('.')) return std::string(name.substr(1));
  if (name.contains('.') || space.empty()) return std::string(name);
  return std::string(space).append(".").append(name);
}

std::string_view namespace_of(std::string_view name) {
  return name.contains('.') ? name.substr(0, name.rfind('.')) : std::string_view();
}

Result<> read_symbols(AvroType& type, Node object, const DocumentPath& place) {
  const Node symbols = SLUICE_TRY(list_attribute(object, "symbols", place));
  for (const Node symbol : symbols.children()) {
    if (symbol.kind() != json::Kind::String) return place.refuse("each symbol must be a string");
    type.positions.emplace(symbol.text(), type.symbols.size());
    type.symbols.push_back(symbol.text());
  }
  return {};
}

class SchemaReader {
 public:
  explicit SchemaReader(AvroSchema& schema) : schema_(schema) {}

  /// Reads one source's root type. A name means its latest definition, so a source may restate a
  /// type of an earlier one.
  Result<const AvroType*> read(const schema::SchemaSource& source) {
    const std::string& text = schema_.texts.emplace_back(without_comments(source.text));
    const Node root = SLUICE_TRY(schema::parse_document(text, schema_.parsers.emplace_back()));
    defined_here_.clear();
    const std::size_t first = schema_.types.size();
    const AvroType* type = SLUICE_TRY(read_type(root, {}, DocumentPath()));
    SLUICE_TRY(resolve(type));
    for (std::size_t index = first; index < schema_.types.size(); ++index) {
      for (AvroField& field : schema_.types[index].fields) SLUICE_TRY(resolve(field.type));
      for (const AvroType*& inner : schema_.types[index].inner) SLUICE_TRY(resolve(inner));
    }
    return type;
  }

 private:
  /// A name that was used before its definition.
  struct Forward {
    std::string_view name;
    std::string_view space;
    std::string place;
  };

  AvroType& add(AvroKind kind, std::string_view name) {
    return schema_.types.emplace_back(AvroType{.kind = kind, .name = std::string(name)});
  }

  AvroType* add_primitive(std::string_view name) {
    const auto* const found = std::ranges::find(primitives, name);
    if (found == primitives.end()) return nullptr;
    return &add(static_cast<AvroKind>(found - primitives.begin()), name);
  }

  /// As in Java, a bare name may also mean a type with no namespace.
  [[nodiscard]] const AvroType* find(std::string_view name, std::string_view space) const {
    auto found = named_.find(full_name(name, space));
    if (found == named_.end()) found = named_.find(name);
    return found == named_.end() ? nullptr : found->second;
  }

  const AvroType* refer(std::string_view name, std::string_view space, const DocumentPath& place) {
    if (const AvroType* const primitive = add_primitive(name)) return primitive;
    if (const AvroType* const known = find(name, space)) return known;
    const AvroType* const stand_in = &add(AvroKind::Null, name);
    forward_.emplace(stand_in, Forward{name, space, place.spelled()});
    return stand_in;
  }

  /// Replaces a stand-in from `refer`.
  Result<> resolve(const AvroType*& type) const {
    const auto found = forward_.find(type);
    if (found == forward_.end()) return {};
    const auto& [name, space, place] = found->second;
    type = find(name, space);
    if (type != nullptr) return {};
    return fail(Fault::Invalid, "{}: the type \"{}\" is not defined", place, name);
  }

  Result<const AvroType*> read_type(Node node, std::string_view space, const DocumentPath& place) {
    // `{"type":{...}}` and `{"type":[...]}` mean what they hold.
    if (node.kind() == json::Kind::Object) {
      const auto inner = attribute(node, "type");
      if (!inner) return place.refuse("\"type\" is required");
      if (inner->kind() != json::Kind::String) {
        return read_nested(*inner, space, place.member("type"));
      }
      return read_object(inner->text(), node, space, place);
    }
    if (node.kind() == json::Kind::Array) return read_union(node, space, place);
    if (node.kind() == json::Kind::String) return refer(node.text(), space, place);
    return place.refuse("a type is required, as a name, an object or an array");
  }

  Result<const AvroType*> read_nested(Node node, std::string_view space,
                                      const DocumentPath& place) {
    if (++nesting_ > max_nesting) {
      return fail(Fault::Limit, "types are nested more than {} deep", max_nesting);
    }
    auto type = read_type(node, space, place);
    --nesting_;
    return type;
  }

  Result<const AvroType*> read_member(Node object, std::string_view name, std::string_view space,
                                      const DocumentPath& place) {
    const auto member = attribute(object, name);
    if (!member) return place.refuse("\"{}\" is required", name);
    return read_nested(*member, space, place.member(name));
  }

  Result<const AvroType*> read_union(Node list, std::string_view space, const DocumentPath& place) {
    AvroType& type = add(AvroKind::Union, "union");
    for (const Node node : list.children()) {
      const DocumentPath here = place.element(type.inner.size());
      type.inner.push_back(SLUICE_TRY(read_nested(node, space, here)));
      if (type.inner.back()->kind == AvroKind::Union)
        return here.refuse("a union cannot hold a union");
    }
    return &type;
  }

  Result<const AvroType*> read_object(std::string_view word, Node object, std::string_view space,
                                      const DocumentPath& place) {
    if (word == "record" || word == "error")
      return read_named(AvroKind::Record, object, space, place);
    if (word == "enum") return read_named(AvroKind::Enum, object, space, place);
    if (word == "fixed") return read_named(AvroKind::Fixed, object, space, place);
    if (word == "array" || word == "map") {
      AvroType& type = add(word == "map" ? AvroKind::Map : AvroKind::Array, word);
      const std::string_view member = word == "map" ? "values" : "items";
      type.inner.push_back(SLUICE_TRY(read_member(object, member, space, place)));
      return &type;
    }
    AvroType* const primitive = add_primitive(word);
    if (primitive == nullptr) return refer(word, space, place);
    set_logical(*primitive, object);
    return primitive;
  }

  Result<const AvroType*> read_named(AvroKind kind, Node object, std::string_view space,
                                     const DocumentPath& place) {
    const std::string_view name = SLUICE_TRY(name_attribute(object, place));
    AvroType& type =
        add(kind, full_name(name, text_attribute(object, "namespace").value_or(space)));
    if (defined_here_.emplace(type.name, object.text()).first->second != object.text()) {
      return place.refuse("the type \"{}\" is defined twice", type.name);
    }
    named_[type.name] = &type;
    if (kind == AvroKind::Record) SLUICE_TRY(read_fields(type, object, place));
    if (kind == AvroKind::Enum) SLUICE_TRY(read_symbols(type, object, place));
    if (kind == AvroKind::Fixed) {
      const int size = count_attribute(object, "size");
      if (size < 0) return place.refuse("\"size\" is required, as a count of bytes");
      type.size = static_cast<std::size_t>(size);
      set_logical(type, object);
    }
    return &type;
  }

  Result<> read_fields(AvroType& record, Node object, const DocumentPath& place) {
    const Node fields = SLUICE_TRY(list_attribute(object, "fields", place));
    const DocumentPath list = place.member("fields");
    for (const Node field : fields.children()) {
      const DocumentPath here = list.element(record.fields.size());
      if (field.kind() != json::Kind::Object) return here.refuse("a field must be an object");
      const std::string_view name = SLUICE_TRY(name_attribute(field, here));
      if (!record.positions.emplace(name, record.fields.size()).second) {
        return here.refuse("the field \"{}\" is defined twice", name);
      }
      const AvroType* const type =
          SLUICE_TRY(read_member(field, "type", namespace_of(record.name), here));
      record.fields.push_back({name, type, attribute(field, "default")});
    }
    return {};
  }

  AvroSchema& schema_;
  std::map<std::string_view, const AvroType*> named_;
  /// The text of each definition in the current source.
  std::map<std::string_view, std::string_view> defined_here_;
  std::map<const AvroType*, Forward> forward_;
  std::size_t nesting_ = 0;
};

}  // namespace

Result<SchemaPtr> parse_schema(const schema::SchemaSource& source,
                               std::span<const schema::SchemaSource> references) {
  auto schema = std::make_shared<AvroSchema>();
  SchemaReader reader(*schema);
  for (const schema::SchemaSource& reference : references) {
    const auto read = reader.read(reference);
    if (!read) return fail(read.error().within(formatted("reference {}", reference.name)));
  }
  schema->root = SLUICE_TRY(reader.read(source));
  measure(schema->types);
  return schema;
}

}  // namespace sluice::avro
