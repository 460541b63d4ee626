"""Protobuf schemas as text, as descriptors and as Python classes.

Confluent's Python serializer registers a descriptor in Base64, and the registry hands it to other
clients as .proto text.
"""

import base64
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import (
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

from localkafka.java import run

PROTOC = Path(sys.prefix) / "bin" / "protoc"


def _compile(files: Mapping[str, str]) -> list[Any]:
    """The descriptors of the files and of the well-known ones, each after those it imports."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        run([PROTOC, "--include_imports", "--descriptor_set_out=set", *files], folder)
        return list(FileDescriptorSet.FromString((folder / "set").read_bytes()).file)


def message_classes(files: Mapping[str, str]) -> dict[str, Any]:
    """The class of each top-level message in {file name: text}, by its full name."""
    classes = message_factory.GetMessages(_compile(files), descriptor_pool.DescriptorPool())
    return dict(classes)


def is_serialized(schema: str) -> bool:
    return re.fullmatch(r"[A-Za-z0-9+/]+=*", schema) is not None


def to_serialized(text: str, imports: Mapping[str, str]) -> str:
    descriptor = _compile({**imports, "default": text})[-1]
    return base64.b64encode(descriptor.SerializeToString()).decode()


def to_text(serialized: str) -> str:
    """Messages and enums of proto2 and proto3, with no groups, extensions or file options."""
    file = FileDescriptorProto.FromString(base64.b64decode(serialized))
    lines = [f'syntax = "{file.syntax or "proto2"}";']
    if file.package:
        lines.append(f"package {file.package};")
    for index, name in enumerate(file.dependency):
        lines.append(f'import {"public " * (index in file.public_dependency)}"{name}";')
    lines += _types(file.message_type, file.enum_type, file.syntax == "proto3")
    return "\n".join(lines) + "\n"


def _block(head: str, lines: Iterable[str]) -> list[str]:
    return [head + " {", *("  " + line for line in lines), "}"]


def _types(messages: Iterable[Any], enums: Iterable[Any], proto3: bool) -> Iterator[str]:
    for message in messages:
        if not message.options.map_entry:
            yield from _block(f"message {message.name}", _members(message, proto3))
    for enum in enums:
        lines = ["option allow_alias = true;"] if enum.options.allow_alias else []
        lines += [f"{value.name} = {value.number};" for value in enum.value]
        yield from _block(f"enum {enum.name}", lines)


def _members(message: Any, proto3: bool) -> Iterator[str]:
    maps = {each.name: each.field for each in message.nested_type if each.options.map_entry}
    oneofs: dict[str, list[str]] = {}
    for field in message.field:
        if field.HasField("oneof_index") and not field.proto3_optional:
            oneof = message.oneof_decl[field.oneof_index].name
            oneofs.setdefault(oneof, []).append(_field(_type(field), field))
        elif entry := maps.get(field.type_name.rpartition(".")[2]):
            yield _field(f"map<{_type(entry[0])}, {_type(entry[1])}>", field)
        else:
            label = FieldDescriptorProto.Label.Name(field.label).removeprefix("LABEL_").lower()
            implied = proto3 and label == "optional" and not field.proto3_optional
            yield _field(_type(field) if implied else f"{label} {_type(field)}", field)
    for name, fields in oneofs.items():
        yield from _block(f"oneof {name}", fields)
    yield from _types(message.nested_type, message.enum_type, proto3)


def _type(field: Any) -> str:
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    return str(field.type_name or scalar)


def _field(kind: str, field: Any) -> str:
    options = []
    if field.HasField("default_value"):
        quote = '"' * (_type(field) in ("string", "bytes"))
        options.append(f"default = {quote}{field.default_value}{quote}")
    if field.options.HasField("packed"):
        options.append(f"packed = {str(field.options.packed).lower()}")
    ending = f" [{', '.join(options)}]" if options else ""
    return f"{kind} {field.name} = {field.number}{ending};"
