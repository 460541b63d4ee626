"""Reduces the message definitions in a kafka-clients jar to the table that the build reads.

Usage: reduce_messages.py kafka-clients-X.Y.Z.jar > src/kafka/protocol/messages.txt
"""

import json
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Definition = dict[str, Any]

PREFACE = """\
# Kafka's requests and responses, from {jar}. Written by tools/reduce_messages.py.
#
# api NAME KEY VERSIONS FLEXIBLE-VERSIONS
#   request, response or struct NAME (each struct comes before its first use)
#     FIELD TYPE VERSIONS [nullable=VERSIONS] [tag=N] [default=VALUE]"""


def definitions(jar: Path) -> Iterator[Definition]:
    with zipfile.ZipFile(jar) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"common/message/\w+\.json", name):
                text = archive.read(name).decode()
                yield json.loads(re.sub(r"^\s*//.*$", "", text, flags=re.MULTILINE))


def field_line(field: Definition) -> str:
    name, versions = field["name"], field.get("versions", field.get("taggedVersions"))
    if field.get("taggedVersions", versions) != versions or "flexibleVersions" in field:
        sys.exit(f"{name} changes its encoding between versions, which the table cannot say")
    words = [name, field["type"], versions]
    if field.get("nullableVersions", "none") != "none":
        words.append(f"nullable={field['nullableVersions']}")
    if "tag" in field:
        words.append(f"tag={field['tag']}")
    default = field.get("default", "")
    if default != "":
        words.append(f"default={json.dumps(default) if isinstance(default, bool) else default}")
    return "    " + " ".join(words)


def struct_lines(
    heading: str, fields: list[Definition], unwritten: dict[str, list[Definition]]
) -> Iterator[str]:
    """Yields a struct after those that it uses. `unwritten` holds the shared ones still to come."""
    for field in fields:
        name = field["type"].removeprefix("[]")
        inner = field["fields"] if "fields" in field else unwritten.pop(name, None)
        if inner is not None:
            yield from struct_lines(f"struct {name}", inner, unwritten)
    yield f"  {heading}"
    yield from map(field_line, fields)


def table(jar: Path) -> Iterator[str]:
    messages = {
        (message["apiKey"], message["type"]): message
        for message in definitions(jar)
        if message["type"] in ("request", "response") and message["validVersions"] != "none"
    }
    yield PREFACE.format(jar=jar.name)
    for key in sorted({key for key, _ in messages}):
        request = messages[key, "request"]
        name = request["name"].removesuffix("Request")
        yield f"\napi {name} {key} {request['validVersions']} {request['flexibleVersions']}"
        for side in ("request", "response"):
            message = messages[key, side]
            shared = {each["name"]: each["fields"] for each in message.get("commonStructs", [])}
            yield from struct_lines(side, message["fields"], shared)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("\n".join(table(Path(sys.argv[1]))))
