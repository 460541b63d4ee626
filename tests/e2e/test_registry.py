"""Reading and writing through a Schema Registry, against Confluent's Python serializers."""

import json
import uuid

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import SerializationContext

from harness import Reader, Record, unique
from harness.registry import PEERS, AvroPeer, JsonPeer, ProtobufPeer, avro_record, framed, pallet
from harness.waiting import PATIENCE
from localregistry import Fault, Reference, message_classes

pytestmark = pytest.mark.any_fetcher

each_type = pytest.mark.parametrize("make_peer", PEERS)


@pytest.fixture
def read_with(sluice, kafka):
    reader = Reader(sluice, None, kafka.address)
    return lambda registry, *args: reader(*args, "--registry", registry.url)


@pytest.fixture
def produce_with(sluice, kafka):
    flags = ["produce", "-b", kafka.address, "--registry"]
    return lambda registry, *args: sluice.run(*flags, registry.url, *args)


def guid_header(guid):
    return [("__value_schema_id", b"\1" + uuid.UUID(guid).bytes)]


def consume(topic):
    """Every message of a topic with one partition."""
    consumer = Consumer(
        topic.kafka.client_settings()
        | {"group.id": unique("g"), "enable.auto.commit": False, "fetch.wait.max.ms": 10}
    )
    try:
        consumer.assign([TopicPartition(topic.name, 0, 0)])
        return consumer.consume(topic.end_offsets()[0], PATIENCE)
    finally:
        consumer.close()


@each_type
def test_sluice_reads_what_confluent_wrote(read_with, kafka, any_registry, make_peer):
    peer, topic = make_peer(any_registry), kafka.topic()
    topic.produce(*(peer.record(topic, pallet(n), key=pallet(10 + n)) for n in (1, 2, 3)))
    records = read_with(any_registry, topic).records
    assert [(each["key"], each["value"]) for each in records] == [
        (pallet(10 + n), pallet(n)) for n in (1, 2, 3)
    ]
    assert read_with(any_registry, topic, "--where", "$.size.width = -2").offsets == [1]


@each_type
def test_confluent_reads_what_sluice_wrote(produce_with, kafka, any_registry, make_peer):
    peer, topic = make_peer(any_registry), kafka.topic()
    schema_id = peer.register(f"{topic}-value")
    peer.register(f"{topic}-key")
    key, value = json.dumps(pallet(1)), json.dumps(pallet(2))
    result = produce_with(any_registry, topic, "--key", key, "--value", value)
    assert result.status == 0, result

    refused = produce_with(any_registry, topic, "--null-key", "--value", value.replace('"cm"', "7"))
    assert "$.size.unit.name" in refused.error
    (message,) = consume(topic)
    assert message.value().startswith(framed(schema_id, b""))
    assert peer.read(message.key(), SerializationContext(topic.name, "key")) == pallet(1)
    assert peer.read(message.value(), SerializationContext(topic.name, "value")) == pallet(2)


def test_a_message_type_that_is_not_the_files_first(read_with, produce_with, kafka, any_registry):
    peer, topic = ProtobufPeer(any_registry), kafka.topic()
    peer.message = "Crate"
    subject = f"{peer.space}.Crate"
    peer.register(subject)
    produce_with(any_registry, topic, "--value-subject", subject, "--value", '{"label":"oak"}')
    topic.produce(peer.record(topic, {"label": "oak"}))
    ours, theirs = consume(topic)
    assert ours.value()[5:] == theirs.value()[5:]
    assert read_with(any_registry, topic).values == [{"label": "oak"}] * 2


@pytest.mark.parametrize("schema", ['"bytes"', '{"type":"bytes"}'])
def test_avro_bytes_have_no_length(read_with, produce_with, kafka, registry, schema):
    topic = kafka.topic()
    write = AvroSerializer(SchemaRegistryClient({"url": registry.url}), schema)
    topic.produce(
        *(write(each, SerializationContext(topic.name, "value")) for each in (b"oak", b"\2a"))
    )
    assert produce_with(registry, topic, "--value", "oak").status == 0
    theirs, _, ours = consume(topic)
    assert ours.value() == theirs.value() == framed(1, b"oak")
    result = read_with(registry, topic, "--output", "value")
    assert result.lines == ['"oak"', '"\\u0002a"', '"oak"']
    assert read_with(registry, topic, "--contains", "oak").offsets == [0, 2]


def test_nested_types_after_a_map_as_python_counts_them(read_with, kafka, registry):
    text = """syntax = "proto3"; message Yard {
        map<string, int32> stock = 1;
        message Log { string wood = 1; } message Saw { int32 teeth = 1; }
    }"""
    yard, topic = message_classes({"yard.proto": text})["Yard"], kafka.topic()
    client, context = (
        SchemaRegistryClient({"url": registry.url}),
        SerializationContext(topic.name, "value"),
    )
    for message in (yard.Log(wood="oak"), yard.Saw(teeth=7), yard.Log()):
        topic.produce(ProtobufSerializer(type(message), client)(message, context))
    log, saw, unsure = read_with(registry, topic).records
    assert (log["value"], saw["value"]) == ({"wood": "oak"}, {"teeth": 7})
    assert "can mean Yard.Log or Yard.Saw" in unsure["notes"][0]


def test_versions_and_types_mix_on_a_topic(read_with, kafka, any_registry):
    topic = kafka.topic()
    old = any_registry.register(f"{topic}-value", avro_record("Bin", id="int"))
    new = any_registry.register(f"{topic}-value", avro_record("Bin", row="string", id="int"))
    others = [
        each(any_registry).record(unique("t"), pallet(2)) for each in (ProtobufPeer, JsonPeer)
    ]
    topic.produce(framed(old, b"\2"), framed(new, b"\2a\4"), *others, framed(old, b"\4"))
    expected = [{"id": 1}, {"row": "a", "id": 2}, pallet(2), pallet(2), {"id": 2}]
    assert read_with(any_registry, topic).values == expected
    assert read_with(any_registry, topic, "--where", "$.id = 2").values == expected[1:]


@each_type
def test_a_guid_in_a_header(read_with, kafka, registry, make_peer):
    peer = make_peer(registry, schema_id_serializer=header_schema_id_serializer)
    topic = kafka.topic()
    record = peer.record(topic, pallet(1), key=pallet(2))
    assert [name for name, _ in record.headers] == ["__key_schema_id", "__value_schema_id"]
    topic.produce(record, record)
    records = read_with(registry, topic).records
    assert [(each["key"], each["value"]) for each in records] == [(pallet(2), pallet(1))] * 2
    assert len(registry.asked("/schemas/guids/")) == len(["key", "value"])


def test_a_header_holds_the_message_type_too(read_with, kafka, registry):
    peer = ProtobufPeer(registry, schema_id_serializer=header_schema_id_serializer)
    peer.message, topic = "Crate", kafka.topic()
    topic.produce(peer.record(topic, {"label": "oak"}))
    assert read_with(registry, topic).values == [{"label": "oak"}]


def test_the_header_comes_first_and_the_prefix_second(read_with, kafka, registry):
    topic = kafka.topic()
    prefixed = registry.register(f"{topic}-value", avro_record("Bin", id="int"))
    bare = registry.register("Six", avro_record("Six", **dict.fromkeys("abcdef", "int")))
    value = framed(prefixed, b"\4")
    known, unknown = guid_header(registry.guid(bare)), guid_header(str(uuid.uuid4()))
    topic.produce(Record(value, headers=known), Record(value, headers=unknown), value)
    by_header = {"a": 0, "b": 0, "c": 0, "d": 0, "e": -1, "f": 2}
    assert read_with(registry, topic).values == [by_header, {"id": 2}, {"id": 2}]


def test_a_registry_without_guids(read_with, kafka, real_registry):
    topic, headers = kafka.topic(), guid_header(str(uuid.uuid4()))
    schema_id = real_registry.register(f"{topic}-value", avro_record("Bin", id="int"))
    topic.produce(Record(framed(schema_id, b"\4"), headers=headers), Record("oak", headers=headers))
    first, second = read_with(real_registry, topic).records
    assert (first["value"], second["value"]) == ({"id": 2}, "oak")
    assert "the registry has no schema" in str(second["notes"])


def test_a_wrong_url_does_not_pass_for_a_registry_without_guids(read_with, kafka, registry):
    topic = kafka.topic(Record("oak", headers=guid_header(str(uuid.uuid4()))))
    serdes = ["--key-serde", "string", "--value-serde", "registry"]
    registry.faults = [Fault(404, "404: Not Found", path="/guids/")]
    assert read_with(registry, topic, *serdes).values == ["oak"]
    registry.faults = [Fault(404, "404: Not Found")]
    assert "is not a Schema Registry's" in read_with(registry, topic, *serdes).error


def test_each_id_is_fetched_once(read, kafka, registry):
    topic = kafka.topic(partitions=8)
    ids = [registry.register(f"{topic}-value", avro_record(f"V{n}", id="int")) for n in range(3)]
    topic.produce(*(Record(framed(ids[n % 3], b"\2"), partition=n % 8) for n in range(2400)))
    # While the first thread waits for a schema, the others come to need it.
    registry.faults = [Fault(delay=0.1, path="/schemas/ids/")]
    result = read(topic, "--registry", registry.url, "--where", "$.id = 1")
    assert result.values == [{"id": 1}] * 2400
    once = [f"/schemas/ids/{each}?subject={topic}-value" for each in ids]
    assert sorted(registry.asked("/schemas/")) == once


def test_an_unknown_id_falls_back_with_a_note(read_with, kafka, any_registry):
    topic = kafka.topic(framed(0x01020304, b"oak"))
    result = read_with(any_registry, topic, "--value-serde", "registry")
    (record,) = result.records
    assert (result.status, record["valueSerde"]) == (0, "string")
    assert "the registry has no schema 16909060" in str(record["notes"])


def test_a_miss_is_not_asked_about_for_each_record(read, kafka, registry):
    topic = kafka.topic(
        *(Record(framed(9, b"oak"), partition=n % 4) for n in range(2000)), partitions=4
    )
    result = read(
        topic, "--registry", registry.url, "--value-serde", "registry", "--contains", "oak"
    )
    assert len(result.records) == 2000
    assert registry.asked("/schemas/") == [
        f"/schemas/ids/9?subject={topic}-value",
        "/schemas/ids/9",
    ]


def test_a_soft_deleted_reference_resolves_and_a_missing_one_fails(read_with, kafka, registry):
    peer, topic = AvroPeer(registry), kafka.topic()
    topic.produce(peer.record(topic, pallet(1)))
    peer.client.delete_version(f"{peer.space}.Unit", 1)
    assert read_with(registry, topic).values == [pallet(1)]

    broken = registry.register(
        "Bin", avro_record("Bin", lid="Lid"), references=[Reference("Lid", "lids", 4)]
    )
    topic.produce(framed(broken, b"\2"))
    assert "version 4 of the subject lids" in read_with(registry, topic).error


def test_an_outage_while_following_fails_the_read(sluice, kafka, registry):
    topic = kafka.topic()
    old, new = (registry.register(f"{topic}-value", avro_record(name, id="int")) for name in "AB")
    topic.produce(framed(old, b"\2"))
    running = sluice.start(
        "read", topic, "-b", kafka.address, "--registry", registry.url, "--follow", "--offset", 0
    )
    running.take(1)
    registry.close()
    topic.produce(framed(old, b"\4"))
    assert running.take(1)[0]["value"] == {"id": 2}
    topic.produce(framed(new, b"\6"))
    result = running.finish()
    assert registry.url in result.error
    assert result.offsets == [0, 1]


def test_each_send_uses_the_latest_version(produce_with, kafka, any_registry):
    topic, ids = kafka.topic(), []
    for kind in ("int", "long"):
        ids.append(any_registry.register(f"{topic}-value", avro_record("Bin", id=kind)))
        assert produce_with(any_registry, topic, "--value", '{"id":2}').status == 0
    assert [each.value() for each in consume(topic)] == [framed(each, b"\4") for each in ids]


def test_the_latest_of_twelve_versions(produce_with, sluice, kafka, real_registry):
    topic = kafka.topic()
    subject = f"{topic}-value"
    ids = [real_registry.register(subject, avro_record(f"V{n}", id="int")) for n in range(12)]
    assert produce_with(real_registry, topic, "--value", '{"id":2}').status == 0
    assert consume(topic)[0].value() == framed(ids[-1], b"\4")
    (shown,) = sluice.run("schemas", subject, "--registry", real_registry.url).records
    assert (shown["version"], shown["id"]) == (12, ids[-1])


def test_json_lines_warn_of_another_schema(produce_with, kafka, registry, tmp_path):
    topic, file = kafka.topic(), tmp_path / "lines"
    old, new = (registry.register(f"{topic}-value", avro_record(n, id="int")) for n in "AB")
    lines = [{"value": {"id": 2}, "valueSchemaId": each} for each in (new, old, old, None)]
    file.write_text("\n".join(map(json.dumps, lines)))
    warning, closing = produce_with(registry, topic, file, "--input", "json").stderr.splitlines()
    assert f"read with schema {old} is written with schema {new}" in warning
    assert "--input export" in warning
    assert "4 records sent" in closing


def test_nothing_is_sent_while_the_registry_fails(produce_with, kafka, registry):
    topic = kafka.topic()
    registry.register(f"{topic}-value", avro_record("Bin", id="int"))
    for path in ("/subjects", "/latest"):
        registry.faults = [Fault(401, path=path)]
        assert "wants a login" in produce_with(registry, topic, "--value", '{"id":2}').error
    assert topic.end_offsets() == [0]
