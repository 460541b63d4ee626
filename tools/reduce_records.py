"""Reduces the definitions of the records in __consumer_offsets to the table that the build reads.

Usage: reduce_records.py kafka-group-coordinator-X.Y.Z.jar kafka-clients-X.Y.Z.jar \\
           > src/formats/serde/consumer_offsets.txt
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from reduce_messages import Definition, definitions, struct_lines

PREFACE = """\
# The records of __consumer_offsets, from {coordinator.name}, and the consumer
# protocol, from {clients.name}. Written by tools/reduce_records.py.
#
# record NAME TYPE VERSIONS FLEXIBLE-VERSIONS, or data NAME VERSIONS FLEXIBLE-VERSIONS
#   key, value or struct NAME (each struct comes before its first use)
#     FIELD TYPE VERSIONS [nullable=VERSIONS] [tag=N] [default=VALUE]"""


def value_lines(value: Definition) -> Iterator[str]:
    shared = {each["name"]: each["fields"] for each in value.get("commonStructs", [])}
    return struct_lines("value", value["fields"], shared)


def table(coordinator: Path, clients: Path) -> Iterator[str]:
    yield PREFACE.format(coordinator=coordinator, clients=clients)
    for data in sorted(definitions(clients), key=lambda each: each["name"]):
        if data["name"].startswith("ConsumerProtocol"):
            yield f"\ndata {data['name']} {data['validVersions']} {data['flexibleVersions']}"
            yield from value_lines(data)
    sides = {(side["apiKey"], side["type"]): side for side in definitions(coordinator)}
    for number in sorted({number for number, _ in sides}):
        key, value = sides[number, "coordinator-key"], sides[number, "coordinator-value"]
        name = key["name"].removesuffix("Key")
        yield f"\nrecord {name} {number} {value['validVersions']} {value['flexibleVersions']}"
        yield from struct_lines("key", key["fields"], {})
        yield from value_lines(value)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print("\n".join(table(Path(sys.argv[1]), Path(sys.argv[2]))))
