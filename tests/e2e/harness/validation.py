"""What the tests of the `validate` filter share. A module takes fixtures as in limits.py."""

import contextlib
import json
import subprocess

import pytest

from harness import Proxy, Record, Sluice, batches, segments, unique, wire
from harness.batches import CODECS
from harness.registry import avro_record
from harness.segments import varint
from harness.waiting import PATIENCE
from localregistry import StandIn

INVALID_RECORD = 87
CANARY = "canary"
JSON = {"type": "validate", "topics": ["*"], "value": "json"}
REGISTRY = JSON | {"value": "registry"}

AVRO = avro_record("Order", id="long", note="string", counts={"type": "map", "values": "boolean"})
PROTO = """syntax = "proto2";
import "size.proto";
import "google/protobuf/any.proto";
message Label { required string text = 1; }
message Order {
  required int32 id = 1;
  optional string note = 2;
  optional Size size = 3;
  optional google.protobuf.Any extra = 4;
}
"""
SIZE = 'syntax = "proto2";\nmessage Size { optional int32 width = 1; }\n'
JSON_SCHEMA = {
    "type": "object",
    "required": ["id"],
    "properties": {
        "id": {"type": "integer", "minimum": 1},
        "state": {"enum": ["new", "sp\u00e4t"]},
        "counts": {"additionalProperties": {"items": {"type": "integer"}}},
    },
    "additionalProperties": False,
}
FILES = {
    "order.avsc": json.dumps(json.loads(AVRO), indent=1),
    "order.proto": PROTO,
    "imports/size.proto": SIZE,
    "order.json": json.dumps(JSON_SCHEMA, indent=1, ensure_ascii=False),
}
# Each is a folder of FILES, with its encoding and its line end.
SAVED = {"plain": ("utf-8", "\n"), "bom": ("utf-8-sig", "\r\n"), "wide": ("utf-16", "\r\n")}


def demands():
    """What the shared proxy asks of the topics that start with each name."""
    yield "json", {"value": "json"}
    yield "keys", {"key": "json"}
    yield "both", {"key": "json", "value": "json"}
    yield "registered", {"value": "registry"}
    yield "pairs", {"key": "registry", "value": "registry"}
    for saved in SAVED:
        yield f"avro-{saved}", {"value": {"schema": f"{saved}/order.avsc"}}
        yield f"schema-{saved}", {"value": {"schema": f"{saved}/order.json"}}
        file = {"schema": f"{saved}/order.proto:Order", "proto_path": [f"{saved}/imports"]}
        yield f"proto-{saved}", {"value": file}


@pytest.fixture(scope="module")
def schemas():
    with StandIn() as running:
        yield running


@pytest.fixture(scope="module")
def front(kafka, schemas, tmp_path_factory, dead_address):
    folder = tmp_path_factory.mktemp("front")
    for saved, (encoding, newline) in SAVED.items():
        (folder / saved / "imports").mkdir(parents=True)
        for name, text in FILES.items():
            (folder / saved / name).write_text(text, encoding, newline=newline)
    filters = [
        {"type": "validate", "name": name, "topics": [f"{name}-*"]} | its for name, its in demands()
    ]
    cluster = {
        "registry": {"url": schemas.url},
        "serdes": [{"topics": ["registered-shared-*"], "value_subject": "shared"}],
    }
    with contextlib.closing(Sluice(folder, dead_address)) as sluice:
        made = Proxy(sluice, folder, kafka.address, listener={"filters": filters}, cluster=cluster)
        with contextlib.closing(made):
            yield made.start()
        assert CANARY not in made.log


@pytest.fixture
def link(front):
    with connect(front) as connection:
        yield connection


@pytest.fixture
def new_topic(kafka):
    return lambda kind, **options: kafka.topic(name=unique(kind), **options)


@pytest.fixture
def validating(proxy, kafka):
    """`validating(entry)` starts a proxy of the test's own."""

    def start(*entries, registry=None):
        cluster = {"registry": {"url": registry.url}} if registry else None
        return proxy(kafka.address, listener={"filters": list(entries)}, cluster=cluster)

    return start


def connect(running):
    return wire.Wire(running.node_port(1))


def as_record(item):
    return item if isinstance(item, Record) else Record(item)


def sized(data):
    data = data.encode() if isinstance(data, str) else data
    return varint(-1) if data is None else varint(len(data)) + data


def packed(items):
    """Records or bare values, as a batch holds them."""
    out = b""
    for delta, record in enumerate(map(as_record, items)):
        headers = [sized(name) + sized(value) for name, value in record.headers or []]
        body = b"\0\0" + varint(delta) + sized(record.key) + sized(record.value)
        out += sized(body + varint(len(headers)) + b"".join(headers))
    return out


def compressed(codec, data):
    if codec == "none":
        return data
    if codec == "gzip":
        return segments.gzipped(data)
    if codec != "snappy":
        return subprocess.run([codec, "-c"], input=data, capture_output=True, check=True).stdout
    # One literal, in Java's framing.
    block = wire.uvarint(len(data)) + b"\xf4" + (len(data) - 1).to_bytes(2, "little") + data
    return batches.XERIAL_MAGIC + (1).to_bytes(4) * 2 + wire.framed(block)


def batch(*items, codec="none"):
    count, payload = len(items), compressed(codec, packed(items))
    return segments.raw_batch(0, payload, count=count, span=count, codec=CODECS.index(codec))


def request(topics, acks=-1):
    """A Produce request's body, from {topic: the records of each partition}."""
    data = [
        {
            "name": str(topic),
            "partition_data": [{"index": n, "records": each} for n, each in enumerate(partitions)],
        }
        for topic, partitions in topics.items()
    ]
    return {"acks": acks, "timeout_ms": PATIENCE * 1000, "topic_data": data}


def answers(response):
    return [each for topic in response["responses"] for each in topic["partition_responses"]]


def send(connection, topic, records):
    (answer,) = answers(connection.call("Produce", 12, **request({topic: [records]})))
    assert CANARY not in str(answer)
    return answer


def reasons(answer):
    """By record index."""
    errors = answer["record_errors"]
    found = {each["batch_index"]: each["batch_index_error_message"] for each in errors}
    assert list(found) == sorted(found)
    assert answer["error_code"] == (INVALID_RECORD if found else 0), answer
    return found


def stored_batches(topic, partition=0):
    """A fetch gives one segment at most."""
    read, offset = [], 0
    with wire.Wire(topic.kafka.address) as direct:
        while True:
            response = direct.call("Fetch", 12, **wire.fetch(topic, offset, partition))
            (found,) = response["responses"][0]["partitions"]
            assert found["error_code"] == 0
            if offset == found["high_watermark"]:
                return read
            read += map(batches.parsed, batches.split(found["records"]))
            offset = read[-1].base_offset + read[-1].last_offset_delta + 1


def stored(topic, partition=0):
    return [r.value for each in stored_batches(topic, partition) for r in each.records.values()]


def check(connection, topic, valid, invalid=()):
    """Together only the invalid ones are blamed, and nothing is written. Alone the valid ones are.

    `invalid` has pairs of a record and a part of its reason.
    """
    before = stored(topic)
    if invalid:
        mixed = batch(*valid, *(record for record, _ in invalid))
        told = reasons(send(connection, topic, mixed))
        assert list(told) == [len(valid) + n for n in range(len(invalid))], told
        for reason, (_, expected) in zip(told.values(), invalid, strict=True):
            assert expected in reason
    if valid:
        assert reasons(send(connection, topic, batch(*valid))) == {}
    assert stored(topic) == before + [as_record(each).value for each in valid]


def prefixed(schema_id, data):
    return schema_id.to_bytes(5) + data


def register_json(registry, subject, kind):
    return registry.register(subject, json.dumps({"type": kind}), "JSON")
