"""The orders in a Schema Registry's wire format.

The libraries' own writers do the work, as they are several times quicker than the serializers that
wrap them.
"""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import fastavro

from localregistry import message_classes

HERE = Path(__file__).resolve().parent

Document = dict[str, Any]


@dataclass(frozen=True)
class Format:
    name: str
    schema_type: str
    schema: str
    write: Callable[[Document], bytes]  # What follows the schema id.

    def value(self, schema_id: int, document: Document) -> bytes:
        return b"\0" + schema_id.to_bytes(4) + self.write(document)


@cache
def avro_schema() -> Any:
    return fastavro.parse_schema(json.loads(AVRO.schema))


def write_avro(order: Document) -> bytes:
    out = io.BytesIO()
    fastavro.schemaless_writer(out, avro_schema(), order)
    return out.getvalue()


@cache
def protobuf_class() -> Any:
    return message_classes({"order.proto": PROTOBUF.schema})["shop.Order"]


def write_protobuf(order: Document) -> bytes:
    fields = dict(order)
    seconds, millis = divmod(fields.pop("createdAt"), 1000)
    fields["created_at"] = {"seconds": seconds, "nanos": millis * 1_000_000}
    fields["order_id"], fields["trace_id"] = fields.pop("orderId"), fields.pop("traceId")
    message: bytes = protobuf_class()(**fields).SerializeToString()
    # The index of the file's first message type.
    return b"\0" + message


AVRO = Format("avro", "AVRO", (HERE / "order.avsc").read_text(), write_avro)
PROTOBUF = Format("protobuf", "PROTOBUF", (HERE / "order.proto").read_text(), write_protobuf)
