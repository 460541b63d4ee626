"""The Protobuf codec against Python's protobuf, in both directions, on random messages."""

import base64
import json
import math
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import DecodeError

from localkafka import ROOT

SUITES = Path(os.environ.get("SLUICE_SUITES", ROOT.parent / "shared/suites"))
OTEL = SUITES / "opentelemetry-proto"
SAMPLES = ROOT / "tests/formats/protobuf"

needs_suites = pytest.mark.skipif(not SUITES.is_dir(), reason="the public suites are absent")

RANGES = {
    Field.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    Field.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    Field.CPPTYPE_UINT32: (0, 2**32 - 1),
    Field.CPPTYPE_UINT64: (0, 2**64 - 1),
}


class Schema:
    """One message type, as protoc compiles it for Python and as the driver does for itself."""

    def __init__(self, folder, file, name):
        self.path, self.name = folder / file, name
        protoc = shutil.which("protoc", path=f"{ROOT}/.dev/build-env/bin:{os.environ['PATH']}")
        files = subprocess.check_output(
            [protoc, f"-I{folder}", "--include_imports", "-o/dev/stdout", self.path]
        )
        self.pool = descriptor_pool.DescriptorPool()
        for each in descriptor_pb2.FileDescriptorSet.FromString(files).file:
            self.pool.Add(each)
        self.rng = random.Random(name)
        self.type = self.class_of(name)

    def class_of(self, name):
        return message_factory.GetMessageClass(self.pool.FindMessageTypeByName(name))

    def ask(self, verb, arguments):
        lines = "".join(f"{verb} {argument}\n" for argument in arguments).encode()
        done = subprocess.run(
            [ROOT / "build/bin/driver_protobuf_codec", self.path, self.name],
            input=lines,
            capture_output=True,
            check=True,
        )
        assert done.stderr == b""
        answers = done.stdout.splitlines()
        assert [answer for answer in answers if not answer.startswith(b"ok ")] == []
        return [answer[3:] for answer in answers]

    def decode(self, payloads):
        answers = self.ask("decode", [base64.b64encode(each).decode() for each in payloads])
        return [json.loads(answer) for answer in answers]

    def encode(self, documents):
        return [base64.b64decode(each) for each in self.ask("encode", map(json.dumps, documents))]

    def shown(self, payload):
        message = self.type.FromString(payload)
        set_defaults(message)
        return json_format.MessageToDict(
            message,
            preserving_proto_field_name=True,
            always_print_fields_with_no_presence=True,
            descriptor_pool=self.pool,
        )

    def messages(self, count):
        return [self.fill(self.type(), 0) for _ in range(count)]

    def scalar(self, field):
        rng = self.rng
        if field.cpp_type in RANGES:
            low, high = RANGES[field.cpp_type]
            return rng.choice([low, high, 0, rng.randrange(300), rng.randint(low, high)])
        if field.enum_type:
            return rng.choice(field.enum_type.values).number
        if field.type == Field.TYPE_STRING:
            return "".join(rng.choices('ab "\\\n\0è😀', k=rng.choice([0, 1, 5, 150])))
        return rng.choice(
            {
                Field.TYPE_BOOL: [False, True],
                Field.TYPE_BYTES: [rng.randbytes(rng.randrange(6))],
                Field.TYPE_FLOAT: [0.0, -math.inf, 1e30, rng.randrange(-9999, 9999) / 100],
                Field.TYPE_DOUBLE: [0.0, math.inf, 5e-324, 1e22, rng.uniform(-1e9, 1e9)],
            }[field.type]
        )

    def fill_well_known(self, message, depth):
        rng = self.rng
        nanos = rng.choice([0, 120_000_000, 123_000, rng.randrange(10**9)])
        match message.DESCRIPTOR.full_name.removeprefix("google.protobuf."):
            case "Timestamp":
                message.seconds, message.nanos = rng.randrange(-62135596800, 253402300800), nanos
            case "Duration":
                sign = rng.choice([1, -1])
                message.seconds, message.nanos = sign * rng.choice([0, 315576000000]), sign * nanos
            case "Any":
                name = rng.choice(["probe.Part", "google.protobuf.Any", "google.protobuf.Duration"])
                message.Pack(self.fill(self.class_of(name)(), depth + 1))
            case "Value":
                values = [None, 1.5, "a", False, [], {"b": [None, {}, -2.0]}]
                json_format.ParseDict(rng.choice(values), message)
            case _:
                return False
        return True

    def fill(self, message, depth):
        message.SetInParent()
        if self.fill_well_known(message, depth):
            return message
        type_ = message.DESCRIPTOR
        for field in [*type_.fields, *self.pool.FindAllExtensions(type_)]:
            if not field.is_required and self.rng.random() > 0.7 - depth * 0.08:
                continue
            if field.is_repeated or field.message_type:
                self.fill_container(value_of(message, field), field, depth + 1)
            elif field.is_extension:
                message.Extensions[field] = self.scalar(field)
            else:
                setattr(message, field.name, self.scalar(field))
        return message

    def fill_container(self, container, field, depth):
        if not field.is_repeated:
            self.fill(container, depth)
            return
        for _ in range(self.rng.randrange(4)):
            if not field.message_type:
                container.append(self.scalar(field))
            elif not field.message_type.GetOptions().map_entry:
                self.fill(container.add(), depth)
            else:
                key, value = field.message_type.fields
                if value.message_type:
                    self.fill(container[self.scalar(key)], depth)
                else:
                    container[self.scalar(key)] = self.scalar(value)


def value_of(message, field):
    return message.Extensions[field] if field.is_extension else getattr(message, field.name)


def set_defaults(message):
    """Python prints no absent scalar of proto2 or an edition. Java does, outside oneofs."""
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if not field.message_type:
            if field.has_presence and not field.containing_oneof:
                setattr(message, field.name, value)
        elif not field.is_repeated:
            if message.HasField(field.name):
                set_defaults(value)
        elif not field.message_type.GetOptions().map_entry:
            for element in value:
                set_defaults(element)


def otel(file, name):
    case = (OTEL, f"opentelemetry/proto/{file}.proto", f"opentelemetry.proto.{name}")
    return pytest.param(case, id=name, marks=needs_suites)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((SAMPLES, "everything.proto", "probe.Everything"), id="proto3"),
        pytest.param((SAMPLES, "legacy.proto", "probe.Legacy"), id="proto2"),
        pytest.param((SAMPLES, "edition.proto", "probe.Edition"), id="edition"),
        otel("trace/v1/trace", "trace.v1.TracesData"),
        otel("metrics/v1/metrics", "metrics.v1.MetricsData"),
        otel("collector/logs/v1/logs_service", "collector.logs.v1.ExportLogsServiceRequest"),
    ],
)
def schema(request):
    return Schema(*request.param)


def test_reads_what_python_writes(schema):
    payloads = [message.SerializeToString() for message in schema.messages(150)]
    for payload, document in zip(payloads, schema.decode(payloads), strict=True):
        assert document == schema.shown(payload)


def test_merges_as_python_does(schema):
    expected = {}
    for first, second in zip(schema.messages(100), schema.messages(100), strict=True):
        payload = first.SerializeToString() + second.SerializeToString()
        try:
            expected[payload] = schema.shown(payload)
        except (ValueError, DecodeError, json_format.Error):
            continue  # Two sound durations or Anys can merge into one that is not.
    assert len(expected) > 50
    for payload, document in zip(expected, schema.decode(expected), strict=True):
        assert document == expected[payload]


@pytest.mark.parametrize("plain", [True, False])
def test_writes_what_python_does(schema, plain):
    messages = schema.messages(100)
    documents = [
        json_format.MessageToDict(
            message,
            preserving_proto_field_name=plain,
            use_integers_for_enums=not plain,
            descriptor_pool=schema.pool,
        )
        for message in messages
    ]
    for message, payload in zip(messages, schema.encode(documents), strict=True):
        expected = message.SerializeToString()
        if schema.name in {"probe.Everything", "probe.Legacy"}:
            # Python has its own order for map entries and extensions.
            assert (schema.type.FromString(payload), sorted(payload)) == (message, sorted(expected))
        else:
            assert payload == expected


@needs_suites
@pytest.mark.parametrize(
    ("signal", "name"), [("trace", "TracesData"), ("metrics", "MetricsData"), ("logs", "LogsData")]
)
def test_opentelemetry_examples(signal, name):
    file = f"opentelemetry/proto/{signal}/v1/{signal}.proto"
    schema = Schema(OTEL, file, f"opentelemetry.proto.{signal}.v1.{name}")
    document = json.loads((OTEL / f"examples/{signal}.json").read_text())
    payload = json_format.ParseDict(document, schema.type()).SerializeToString()
    assert schema.encode([document]) == [payload]
    assert schema.decode([payload]) == [schema.shown(payload)]
