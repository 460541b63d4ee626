"""Writes the C++ tables for the records in __consumer_offsets from the tables of their definitions.

Usage: generate_records.py OUTPUT TABLE...
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from generate_messages import (
    LAST_VERSION,
    Field,
    Versions,
    braced,
    parse_field,
    parse_versions,
    snake_case,
    write_if_changed,
)

NOTICE = "// Generated from src/formats/serde/consumer_offsets*.txt by tools/generate_records.py."

# The bytes that hold the consumer protocol, by struct and field.
EMBEDDED = {
    ("MemberMetadata", "subscription"): "ConsumerProtocolSubscription",
    ("MemberMetadata", "assignment"): "ConsumerProtocolAssignment",
    ("ClassicProtocol", "metadata"): "ConsumerProtocolSubscription",
}

# Type 0 is an offset commit too. Brokers before 4.0 gave it any version of type 1's value.
ALIASES = {0: "OffsetCommit"}


@dataclass
class Definition:
    name: str
    number: int | None
    versions: Versions
    first_flexible: int
    structs: dict[str, list[Field]] = field(default_factory=dict)


def parse_tables(text: str) -> dict[str, Definition]:
    known: dict[str, Definition] = {}
    structs: dict[str, list[Field]] = {}
    fields: list[Field] = []
    for line in text.splitlines():
        match line.partition("#")[0].split():
            case []:
                pass
            case ["record" | "data", name, *number, versions, flexible]:
                first = LAST_VERSION if flexible == "none" else parse_versions(flexible)[0]
                known[name] = Definition(
                    name, int(number[0]) if number else None, parse_versions(versions), first
                )
                structs = known[name].structs
            case ["extend", name]:
                structs = known[name].structs
            case ["struct", name] | [("key" | "value") as name]:
                fields = structs.setdefault(name, [])
            case words:
                added = parse_field(words)
                if any(added.name == each.name for each in fields):
                    sys.exit(f"{words[0]} is defined twice")
                fields.append(added)
    return known


def field_row(member: Field, struct: str, owner: Definition) -> str:
    kind, inner = member.element.capitalize(), "nullptr"
    if member.element in owner.structs:
        kind, inner = "Struct", f"&{owner.name}_{member.element}"
    elif (struct, member.name) in EMBEDDED:
        inner = f"&{EMBEDDED[struct, member.name]}_value"
    # One name for the group in every key lets one filter find all of a group's records.
    name = "group" if (struct, member.name) == ("key", "group_id") else member.name
    parts = [
        f'"{name}"',
        f"OffsetsKind::{kind}",
        str(member.is_array).lower(),
        braced(member.versions),
        braced(member.nullable),
        "std::nullopt" if member.tag is None else str(member.tag),
        inner,
    ]
    return f"    {{{', '.join(parts)}}},"


def layouts(owner: Definition) -> Iterator[str]:
    for struct, fields in owner.structs.items():
        name = f"{owner.name}_{struct}"
        flexible = LAST_VERSION if struct == "key" else owner.first_flexible
        yield f"constexpr OffsetsField {name}_fields[] = {{"
        yield from (field_row(member, struct, owner) for member in fields)
        yield "};"
        layout = f"{braced(owner.versions)}, {flexible}, {name}_fields"
        yield f"constexpr OffsetsLayout {name}{{{layout}}};\n"


def tables(known: dict[str, Definition]) -> Iterator[str]:
    types: dict[int, list[str]] = {}
    for each in known.values():
        if each.number is not None:
            types.setdefault(each.number, []).append(ALIASES.get(each.number, each.name))
        if each.number not in ALIASES:
            yield from layouts(each)
    for number, names in types.items():
        values = ", ".join(f"&{name}_value" for name in names)
        yield f"constexpr const OffsetsLayout* values_{number}[] = {{{values}}};"
    yield f"\nconstexpr std::array<RecordType, {len(types)}> record_types{{{{"
    for number, (name, *_) in types.items():
        yield f'    {{{number}, "{snake_case(name)}", &{name}_key, values_{number}}},'
    yield "}};"


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    table_text = "\n".join(Path(table).read_text() for table in sys.argv[2:])
    write_if_changed(Path(sys.argv[1]), tables(parse_tables(table_text)), NOTICE)
