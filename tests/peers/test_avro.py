"""The Avro codec against fastavro, in both directions, on random data."""

import base64
import datetime as dt
import decimal
import io
import json
import os
import random
import re
import struct
import subprocess
import uuid
from pathlib import Path

import fastavro
import pytest

from localkafka import ROOT

SUITES = Path(os.environ.get("SLUICE_SUITES", ROOT.parent / "shared/suites"))
needs_suites = pytest.mark.skipif(not SUITES.is_dir(), reason="the public suites are absent")

LOGICAL_TYPES = [
    {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2},
    {"type": "bytes", "logicalType": "decimal", "precision": 300, "scale": 100},
    {"type": "fixed", "name": "D", "size": 16, "logicalType": "decimal", "precision": 38},
    {"type": "string", "logicalType": "uuid"},
    {"type": "int", "logicalType": "date"},
    {"type": "int", "logicalType": "time-millis"},
    {"type": "long", "logicalType": "time-micros"},
    {"type": "long", "logicalType": "timestamp-millis"},
    {"type": "long", "logicalType": "timestamp-micros"},
    {"type": "long", "logicalType": "local-timestamp-millis"},
    {"type": "long", "logicalType": "local-timestamp-micros"},
]


class Maker:
    """Makes values three ways: for fastavro, as shown plainly, and as shown with full unions."""

    def __init__(self, schema):
        self.named = {}
        self.schema = fastavro.parse_schema(schema, self.named)
        self.rng = random.Random(1)

    def make(self, schema, depth=0):
        if isinstance(schema, list):
            return self.union(schema, depth)
        if isinstance(schema, str):
            schema = self.named.get(schema, {"type": schema})
        kind = schema["type"]
        count = self.rng.randrange(4) if depth < 5 else 0
        if kind == "array":
            items = [self.make(schema["items"], depth + 1) for _ in range(count)]
            return [[item[way] for item in items] for way in range(3)]
        if kind == "map":
            members = {self.text(): self.make(schema["values"], depth + 1) for _ in range(count)}
        elif kind == "record":
            members = {f["name"]: self.make(f["type"], depth + 1) for f in schema["fields"]}
        else:
            value, shown = self.logical(schema) if "logicalType" in schema else self.scalar(schema)
            return value, shown, shown
        return [{name: member[way] for name, member in members.items()} for way in range(3)]

    def union(self, branches, depth):
        branch = "null" if depth > 5 and "null" in branches else self.rng.choice(branches)
        name = branch if isinstance(branch, str) else branch.get("name", branch["type"])
        value, plain, full = self.make(branch, depth + 1)
        return (name, value), plain, None if name == "null" else {name: full}

    def text(self):
        return "".join(self.rng.choices('ab Z9"\\\n\0è€😀\u2028', k=self.rng.randrange(12)))

    def integer(self, bits):
        return (self.rng.getrandbits(bits) - (1 << bits - 1)) >> self.rng.randrange(bits)

    def scalar(self, schema):
        rng = self.rng
        kind = schema["type"]
        if kind in ("bytes", "fixed"):
            value = rng.randbytes(schema.get("size", rng.randrange(9)))
            return value, value.decode("latin-1")
        if kind == "float":
            value = rng.randrange(-9999, 9999) / 100
            return struct.unpack("f", struct.pack("f", value))[0], decimal.Decimal(repr(value))
        if kind == "double":
            value = rng.uniform(-1, 1) * 10.0 ** rng.choice([0, 3, 9, -300, 300])
            return value, decimal.Decimal(repr(value))
        value = {
            "null": lambda: None,
            "boolean": lambda: rng.random() < 0.5,
            "int": lambda: self.integer(32),
            "long": lambda: self.integer(64),
            "string": self.text,
            "enum": lambda: rng.choice(schema["symbols"]),
        }[kind]()
        return value, value

    def logical(self, schema):
        rng = self.rng
        name = schema["logicalType"]
        if name == "decimal":
            limit = 10 ** rng.randint(1, schema["precision"])
            value = decimal.Decimal(f"{rng.randrange(1 - limit, limit)}e-{schema.get('scale', 0)}")
            return value, value
        if name == "uuid":
            value = uuid.UUID(int=rng.getrandbits(128))
            return value, str(value)
        unit = "milliseconds" if name.endswith("millis") else "microseconds"
        step = dt.timedelta(**{unit: 1})
        moment = dt.datetime.min + step * rng.randrange((dt.datetime.max - dt.datetime.min) // step)
        if name == "date":
            return moment.date(), moment.date().isoformat()
        if name.startswith("time-"):
            return moment.time(), moment.time().isoformat(unit)
        if name.startswith("local-"):
            return moment, moment.isoformat(timespec=unit)
        return moment.replace(tzinfo=dt.UTC), moment.isoformat(timespec=unit) + "Z"


def convert(path, word, arguments):
    done = subprocess.run(
        [ROOT / "build/bin/driver_avro_convert", path],
        input=b"".join(word + b" " + argument + b"\n" for argument in arguments),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split(b"\n")[:-1]


def shown(path, style, payloads):
    lines = convert(path, style, map(base64.b64encode, payloads))
    return [json.loads(line, parse_float=decimal.Decimal) for line in lines]


def spelled(value):
    """JSON with exact decimals."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)}: {spelled(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(spelled, value)) + "]"
    return str(value) if isinstance(value, decimal.Decimal) else json.dumps(value)


def check_both_ways(path, schema, count):
    maker = Maker(schema)
    values, plain, full = zip(*(maker.make(maker.schema) for _ in range(count)), strict=True)

    def dumped(value):
        out = io.BytesIO()
        fastavro.schemaless_writer(out, maker.schema, value)
        return out.getvalue()

    def loaded(payload):
        stream = io.BytesIO(payload)
        value = fastavro.schemaless_reader(stream, maker.schema)
        assert stream.read() == b""
        return value

    payloads = [dumped(value) for value in values]
    for style, documents in ((b"plain", plain), (b"full", full)):
        assert shown(path, style, payloads) == list(documents)
        written = convert(path, b"write", (spelled(document).encode() for document in documents))
        assert [loaded(base64.b64decode(line)) for line in written] == list(map(loaded, payloads))


def check_text(tmp_path, text, count):
    path = tmp_path / "schema.avsc"
    path.write_text(text)
    check_both_ways(path, json.loads(text), count)


@pytest.mark.parametrize("schema", LOGICAL_TYPES, ids=lambda schema: schema["logicalType"])
def test_logical_types(tmp_path, schema):
    check_text(tmp_path, json.dumps(schema), 1000)


@needs_suites
@pytest.mark.parametrize(
    ("pattern", "files"),
    [("datagen/*.avro", 38), ("avro/**/*.avsc", 7), ("avro/**/schema.json", 2)],
)
def test_published_schemas(pattern, files):
    paths = sorted(SUITES.glob(pattern))
    assert len(paths) >= files
    for path in paths:
        strings_or_comments = r'("(?:\\.|[^"\\])*")|//.*'
        text = re.sub(strings_or_comments, lambda found: found[1] or "", path.read_text())
        check_both_ways(path, json.loads(text), 100)


@needs_suites
def test_the_schemas_of_the_canonical_form_cases(tmp_path):
    cases = (SUITES / "avro/data/schema-tests.txt").read_text()
    found = re.findall(r"^<<INPUT(?: ([^\n]+)|\n(.*?)\nINPUT)$", cases, re.MULTILINE | re.DOTALL)
    assert len(found) >= 34
    for text in map("".join, found):
        # No value is of an empty union.
        if json.loads(text) != []:
            check_text(tmp_path, text, 20)


@needs_suites
def test_data_that_java_wrote():
    with (SUITES / "avro/data/weather.avro").open("rb") as file:
        (block,) = fastavro.block_reader(file)
    stream = io.BytesIO(block.bytes_.getvalue())
    payloads = []
    for _ in range(block.num_records):
        start = stream.tell()
        fastavro.schemaless_reader(stream, block.writer_schema)
        payloads.append(stream.getvalue()[start : stream.tell()])
    lines = (SUITES / "avro/data/weather.json").read_bytes().splitlines()
    path = SUITES / "avro/schemas/weather.avsc"
    assert convert(path, b"plain", map(base64.b64encode, payloads)) == lines
    assert list(map(base64.b64decode, convert(path, b"write", lines))) == payloads
