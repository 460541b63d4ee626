"""The soak's records, and the ledger of what became of each."""

import io
import json
import threading
import time
from collections.abc import Callable
from typing import Any

import fastavro

from soak.checks import SoakError

# Every record holds this in a field that is masked.
SECRET = "s3cret"
FIELDS = {"n": "long", "status": "string", "secret": "string", "note": "string"}
SCHEMA = {
    "type": "record",
    "name": "Payment",
    "fields": [{"name": name, "type": kind} for name, kind in FIELDS.items()],
}
PARSED_SCHEMA = fastavro.parse_schema(SCHEMA)

Wanted = Callable[[int], bool]


def every(_: int) -> bool:
    return True


def is_failed(number: int) -> bool:
    return number % 5 == 0


def number_in(record: Any, *, masked: bool = True) -> int:
    """The number of a decoded value, which has to be as it was sent but for the mask."""
    number = int(record["n"])
    if masked and SECRET in str(record):
        raise SoakError(f"record {number} came unmasked")
    if record != _record(number) | ({"secret": "***"} if masked else {}):
        raise SoakError(f"record {number} came changed: {record}")
    return number


def _record(number: int) -> dict[str, Any]:
    return {
        "n": number,
        "status": "FAILED" if is_failed(number) else "PAID",
        "secret": f"{SECRET}-{number}",
        "note": "sluice " * (number % 40),
    }


class Topic:
    """Its values are Avro if it has a `schema_id`, and otherwise JSON. Any thread may ask it."""

    def __init__(self, name: str, schema_id: int | None = None) -> None:
        self.name = name
        self._prefix = b"" if schema_id is None else b"\0" + schema_id.to_bytes(4)
        self._first_timestamp = int(time.time() * 1000)
        self._lock = threading.Lock()
        # For each number: acknowledged or committed, aborted, or None while that is open.
        self._kept: list[bool | None] = []

    def timestamp(self, number: int) -> int:
        """It rises with the number, so that a read can start at a record."""
        return self._first_timestamp + number

    def encode(self, number: int) -> bytes:
        if not self._prefix:
            return json.dumps(_record(number)).encode()
        body = io.BytesIO()
        fastavro.schemaless_writer(body, PARSED_SCHEMA, _record(number))
        return self._prefix + body.getvalue()

    def decode(self, value: bytes) -> Any:
        if not self._prefix:
            return json.loads(value)
        return fastavro.schemaless_reader(
            io.BytesIO(value[len(self._prefix) :]), PARSED_SCHEMA, None
        )

    def __len__(self) -> int:
        return len(self._kept)

    def take_number(self) -> int:
        with self._lock:
            self._kept.append(None)
            return len(self._kept) - 1

    def settle(self, number: int, *, kept: bool) -> None:
        self._kept[number] = kept

    def kept(self, wanted: Wanted = every, first: int = 0) -> set[int]:
        return {n for n, kept in enumerate(self._kept[first:], first) if kept and wanted(n)}

    def not_aborted(self, wanted: Wanted, first: int) -> set[int]:
        fates = enumerate(self._kept[first:], first)
        return {n for n, kept in fates if kept is not False and wanted(n)}
