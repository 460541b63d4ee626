"""Writes the C++ for Kafka's messages and their filter interfaces, from a table of them.

Usage: generate_messages.py TABLE OUTPUT-FOLDER
"""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

NOTICE = "// Generated from src/kafka/protocol/messages.txt by tools/generate_messages.py."
LAST_VERSION = 32767

NUMBERS = {
    "int8": "std::int8_t",
    "int16": "std::int16_t",
    "uint16": "std::uint16_t",
    "int32": "std::int32_t",
    "uint32": "std::uint32_t",
    "int64": "std::int64_t",
    "float64": "double",
    "error": "ErrorCode",
}
OTHERS = {
    "bool": "bool",
    "uuid": "Uuid",
    "string": "std::string",
    "bytes": "std::string",
    "records": "Bytes",
}

Versions = tuple[int, int]
NO_VERSIONS = (0, -1)


@dataclass
class Field:
    name: str
    element: str
    is_array: bool
    versions: Versions
    nullable: Versions
    tag: int | None
    default: str | None


@dataclass
class Struct:
    name: str
    fields: list[Field] = field(default_factory=list)
    nested: list["Struct"] = field(default_factory=list)


@dataclass
class Api:
    name: str
    key: int
    versions: Versions
    first_flexible: int
    messages: list[Struct] = field(default_factory=list)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def parse_versions(text: str) -> Versions:
    if text == "none":
        return NO_VERSIONS
    if text.endswith("+"):
        return int(text[:-1]), LAST_VERSION
    first, _, last = text.partition("-")
    return int(first), int(last or first)


def parse_field(words: list[str]) -> Field:
    name, kind, versions, *rest = words
    options = dict(word.split("=", 1) for word in rest)
    element = kind.removeprefix("[]")
    parsed = Field(
        name=snake_case(name),
        element="error" if kind == "int16" and name.endswith("ErrorCode") else element,
        is_array=element != kind,
        versions=parse_versions(versions),
        nullable=parse_versions(options.get("nullable", "none")),
        tag=int(options["tag"]) if "tag" in options else None,
        default=options.get("default"),
    )
    if kind[0].isupper() and parsed.nullable not in (NO_VERSIONS, parsed.versions):
        sys.exit(f"{name} is a struct that only some versions let be null")
    if kind == "records" and parsed.tag is not None:
        sys.exit(f"{name} is tagged, so it cannot be a view")
    return parsed


def parse_table(text: str) -> list[Api]:
    apis: list[Api] = []
    nested: list[Struct] = []
    current = Struct("")
    for line in text.splitlines():
        match line.partition("#")[0].split():
            case []:
                pass
            case ["api", name, key, versions, flexible]:
                first = LAST_VERSION if flexible == "none" else parse_versions(flexible)[0]
                apis.append(Api(name, int(key), parse_versions(versions), first))
            case ["struct", name]:
                current = Struct(name)
                nested.append(current)
            case [("request" | "response") as side]:
                current = Struct(apis[-1].name + side.capitalize(), nested=nested)
                apis[-1].messages.append(current)
                nested = []
            case words:
                current.fields.append(parse_field(words))
    return apis


def types_of(member: Field, message: str = "") -> tuple[str, str]:
    """The member's C++ type, and the constant that describes it to the codec."""
    if member.element in NUMBERS:
        cpp = NUMBERS[member.element]
        described = f"number_type<{cpp}>"
    elif member.element in OTHERS:
        cpp, described = OTHERS[member.element], f"{member.element}_type"
    else:
        cpp = f"{message}::{member.element}" if message else member.element
        described = f"{message}_{member.element}_type"
    if member.is_array:
        cpp, described = f"std::vector<{cpp}>", f"array_type<{cpp}, {described}>"
    if member.nullable != NO_VERSIONS:
        cpp, described = f"std::optional<{cpp}>", f"nullable_type<{cpp}, {described}>"
    return cpp, described


def declaration(member: Field) -> str:
    cpp, _ = types_of(member)
    if member.default == "null" or member.element == "records":
        initial = ""
    elif member.nullable != NO_VERSIONS and member.default is None:
        initial = f" = {cpp.removeprefix('std::optional<').removesuffix('>')}()"
    elif member.default is None:
        initial = "{}"
    elif member.element == "string":
        initial = f' = "{member.default}"'
    else:
        initial = f"{{{member.default}}}"
    first, last = member.versions
    versions = f"{first}+" if last == LAST_VERSION else f"{first}-{last}"
    return f"{cpp} {member.name}{initial};" + ("" if versions == "0+" else f"  ///< v{versions}")


def struct_lines(struct: Struct, preamble: Iterable[str] = ()) -> Iterator[str]:
    body = list(preamble)
    for nested in struct.nested:
        body += [*struct_lines(nested), ""]
    body += map(declaration, struct.fields)
    body += ["UnknownTags unknown_tags{};", ""]
    body.append(f"bool operator==(const {struct.name}&) const = default;")
    yield f"struct {struct.name} {{"
    yield from (f"  {line}".rstrip() for line in body)
    yield "};"


def header(api: Api) -> Iterator[str]:
    constants = [
        f"static constexpr ApiKey api_key = ApiKey::{api.name};",
        f"static constexpr Version min_version = {api.versions[0]};",
        f"static constexpr Version max_version = {api.versions[1]};",
        f"static constexpr Version first_flexible_version = {api.first_flexible};",
        "static const MessageLayout layout;",
        "",
    ]
    request, response = api.messages
    yield '#pragma once\n\n#include "sluice/wire/message.h"\n\nnamespace sluice::wire {\n'
    yield from struct_lines(response, constants)
    yield ""
    yield from struct_lines(request, [f"using Response = {response.name};", *constants])
    yield "\n}  // namespace sluice::wire"


def api_keys(apis: list[Api]) -> Iterator[str]:
    yield "#pragma once\n\n#include <cstdint>\n\nnamespace sluice::wire {\n"
    yield "enum class ApiKey : std::int16_t {"
    yield from (f"  {api.name} = {api.key}," for api in apis)
    yield "};\n\n}  // namespace sluice::wire"


def braced(versions: Versions) -> str:
    return f"{{{versions[0]}, {versions[1]}}}"


def struct_layout(struct: Struct, message: str) -> Iterator[str]:
    cpp = message if struct.name == message else f"{message}::{struct.name}"
    prefix = cpp.replace("::", "_")
    yield f"constexpr std::array<FieldLayout, {len(struct.fields)}> {prefix}_fields{{{{"
    for member in sorted(struct.fields, key=lambda each: -1 if each.tag is None else each.tag):
        parts = [
            f'"{member.name}"',
            f"offsetof({cpp}, {member.name})",
            f"&{types_of(member, message)[1]}",
            braced(member.versions),
            braced(member.nullable),
        ]
        if member.tag is not None:
            parts += [f"holds_default<{cpp}, &{cpp}::{member.name}>", str(member.tag)]
        yield f"    {{{', '.join(parts)}}},"
    yield "}};"
    yield (
        f"constexpr TypeLayout {prefix}_type{{.size = sizeof({cpp}), .fields = {prefix}_fields, "
        f".unknown_tags_offset = offsetof({cpp}, unknown_tags)}};"
    )


def layouts(apis: list[Api]) -> Iterator[str]:
    yield '#include "kafka/protocol/layout.h"'
    yield from (f'#include "sluice/wire/messages/{snake_case(api.name)}.h"' for api in apis)
    yield "\nnamespace sluice::wire {\n"
    for api in apis:
        for message in api.messages:
            name = message.name
            for struct in [*message.nested, message]:
                yield from struct_layout(struct, name)
            yield (
                f'constinit const MessageLayout {name}::layout{{"{name}", &{name}_type, '
                f"{braced(api.versions)}, {api.first_flexible}, make_message<{name}>}};\n"
            )
    yield "std::span<const Api> apis() {\n  static constexpr Api all[] = {"
    for api in apis:
        sides = ", ".join(f"&{message.name}::layout" for message in api.messages)
        yield f'      {{ApiKey::{api.name}, "{api.name}", {sides}}},'
    yield "  };\n  return all;\n}\n\n}  // namespace sluice::wire"


def filters(api: Api) -> Iterator[str]:
    name = snake_case(api.name)
    yield '#pragma once\n\n#include "sluice/proxy/filter.h"'
    yield f'#include "sluice/wire/messages/{name}.h"\n\nnamespace sluice::proxy {{\n'
    for side in ("Request", "Response"):
        message, verb = api.name + side, f"{name}_{side.lower()}"
        yield f"""class {message}Filter : public virtual Filter {{
 public:
  [[nodiscard]] virtual bool wants_{verb}(wire::Version /*version*/) const {{ return true; }}
  virtual Later<{side}Result> on_{verb}({side}<wire::{message}> {side.lower()},
      Context& context) = 0;

 protected:
  {message}Filter() {{
    intercept<wire::{message}, &{message}Filter::wants_{verb},
        &{message}Filter::on_{verb}>(this);
  }}
}};
"""
    yield "}  // namespace sluice::proxy"


def fingerprint(apis: list[Api]) -> Iterator[str]:
    """A plug-in that was built for other definitions lays the messages out differently."""
    digest = hashlib.sha256("\n".join(line for api in apis for line in header(api)).encode())
    yield "#pragma once\n\n#include <cstdint>\n\nnamespace sluice::wire {\n"
    yield f"inline constexpr std::uint32_t fingerprint = 0x{digest.hexdigest()[:8]};"
    yield "\n}  // namespace sluice::wire"


def write_if_changed(path: Path, lines: Iterable[str], notice: str = NOTICE) -> None:
    text = "\n".join([notice, "", *lines, ""])
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main(table: Path, output: Path) -> None:
    apis = parse_table(table.read_text())
    write_if_changed(output / "sluice/wire/api_key.h", api_keys(apis))
    write_if_changed(output / "wire/layouts.cpp", layouts(apis))
    for api in apis:
        name = f"{snake_case(api.name)}.h"
        write_if_changed(output / "sluice/wire/messages" / name, header(api))
        write_if_changed(output / "sluice/proxy/apis" / name, filters(api))
    write_if_changed(output / "sluice/wire/fingerprint.h", fingerprint(apis))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
