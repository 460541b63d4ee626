"""The proxy's `validate` filter, in front of a real broker: its settings, and what is valid."""

import io
import json
import uuid
from dataclasses import replace

import fastavro
import pytest
from confluent_kafka.schema_registry import header_schema_id_serializer

from harness import Record, unique, validation
from harness.registry import PEERS, AvroPeer, ProtobufPeer, pallet
from harness.validation import (
    AVRO,
    CANARY,
    FILES,
    JSON,
    REGISTRY,
    SAVED,
    batch,
    check,
    connect,
    prefixed,
    reasons,
    register_json,
    send,
)
from localregistry import StandIn

schemas, front, link = validation.schemas, validation.front, validation.link
new_topic, validating = validation.new_topic, validation.validating


def test_json(link, new_topic):
    valid = [b'{"a": [1, null]}', b" 7\r\n", '"gr\u00f6\u00dfe"'.encode(), b"null", None]
    invalid = [
        (b"", "value: not valid JSON: the text is empty"),
        (b"canary", "line 1, column 1: text needs double quotes"),
        (b'{"canary":\n1,}', "line 2, column 2: a trailing comma"),
        (b'{"a": "canary', "ends early"),
        (b'{} "canary"', "more text follows"),
        (b'"canary\xff"', "not UTF-8"),
        (b"\xef\xbb\xbf{}", "byte order mark"),
        ("{}".encode("utf-16"), "not valid JSON"),
        (b"[" * 5000 + b"]" * 5000, "deep"),
    ]
    check(link, new_topic("json"), valid, invalid)


def test_only_the_sides_and_topics_that_are_named_are_checked(link, new_topic):
    bad_key, bad_value = Record(b"1", b"canary"), Record(b"canary", b"1")
    nulls = [Record(None, b"1"), Record(b"1", None), Record(None, None)]
    check(link, new_topic("json"), [bad_key, *nulls], [(bad_value, "value: ")])
    check(link, new_topic("keys"), [bad_value, *nulls], [(bad_key, "key: ")])
    refused = [(bad_key, "key: "), (bad_value, "value: "), (Record(None, b"canary"), "key: ")]
    check(link, new_topic("both"), nulls, refused)
    check(link, new_topic("free"), [bad_key, bad_value])


@pytest.mark.parametrize("saved", SAVED)
def test_an_avro_file(link, new_topic, saved):
    out = io.BytesIO()
    order = {"id": 7, "note": CANARY, "counts": {CANARY: True}}
    fastavro.schemaless_writer(out, json.loads(AVRO), order)
    good = out.getvalue()
    invalid = [
        (b"", "in the field id"),
        (good[:5], "in the field note"),
        (good[:-2] + b"\2\0", "a boolean is neither 0 nor 1"),
        (good + b"canary", "6 bytes after the value"),
        (good.replace(b"y", b"\xff", 1), "not UTF-8"),
    ]
    check(link, new_topic(f"avro-{saved}"), [good, None], invalid)


@pytest.mark.parametrize("saved", SAVED)
def test_a_protobuf_file(link, new_topic, saved):
    good = b"\x08\x07\x12\x06canary\x1a\x02\x08\x01"
    invalid = [
        (good[:-1], "not a valid Order"),
        (good[2:], "a required field is missing"),
        (good + b"\x4a\x06canary", "field 9 of Order"),
        (b"\x08\x07\x1a\x02\x10\x01", "field 2 of Size"),
        (b"\x0a\x06canary", "field 1 of Order"),
        (good + b"\x22\x0a\x0a\x08x/canary", "an Any holds a type that the schema lacks"),
    ]
    check(
        link,
        new_topic(f"proto-{saved}"),
        [good, good + b"\x22\x08\x0a\x06x/Size", b"\x08\x00", None],
        invalid,
    )


@pytest.mark.parametrize("saved", SAVED)
def test_a_json_schema_file(link, new_topic, saved):
    valid = ['{"id": 1, "state": "sp\u00e4t", "counts": {"canary": [1]}}'.encode(), None]
    invalid = [
        ("canary", "not valid JSON"),
        ("{}", '$: the member "id" is required'),
        ('{"id": "canary"}', "$.id: an integer is required"),
        ('{"id": 0}', "$.id: a number of at least 1"),
        ('{"id": 1, "id": 1}', "$.id: the member is given twice"),
        ('{"id": 1, "state": "canary"}', "$.state: one of"),
    ]
    # Names that the schema lacks are content too.
    for name in ["canary", 'a"] canary', "a: canary", "a.canary\\", "\u00e4canary", CANARY * 200]:
        invalid += [
            (json.dumps({"id": 1, name: 1}), "$.*: the schema does not allow this member"),
            (json.dumps({"id": 1, "counts": {name: [1, CANARY]}}), "$.counts.*[1]: an integer"),
        ]
    check(link, new_topic(f"schema-{saved}"), valid, invalid)


def spoilt(peer, record):
    """It breaks the schema, and for JSON the one that is two references away."""
    if peer.kind != "JSON":
        return replace(record, value=record.value[:-1])
    return replace(record, value=record.value.replace(b'"cm"', b'["canary"]'))


CAUSES = {"AVRO": "in the field rest", "PROTOBUF": "not a valid", "JSON": "$.size.unit.name: a str"}


@pytest.mark.parametrize("in_header", [False, True], ids=["prefix", "header"])
@pytest.mark.parametrize("make_peer", PEERS)
def test_what_confluents_serializers_write(link, new_topic, schemas, make_peer, in_header):
    conf = {"schema_id_serializer": header_schema_id_serializer} if in_header else {}
    peer, topic = make_peer(schemas, **conf), new_topic("pairs")
    good = peer.record(topic, pallet(7), key=pallet(8))
    assert bool(good.headers) == in_header
    stranger = make_peer(schemas, **conf).record(unique("other"), pallet(7))
    invalid = [
        (spoilt(peer, good), CAUSES[peer.kind]),
        (replace(good, key=good.key[:-1]), "key: "),
        (stranger, f"value: it names a schema that is not a version of the subject {topic}-value"),
    ]
    check(link, topic, [good, replace(good, value=None), Record(None)], invalid)


@pytest.mark.not_under_tsan
def test_the_real_registry(validating, kafka, real_registry):
    with connect(validating(REGISTRY, registry=real_registry)) as connection:
        stranger = AvroPeer(real_registry).register(unique("other"))
        for make_peer in PEERS:
            peer, topic = make_peer(real_registry), kafka.topic()
            check(connection, topic, [], [(prefixed(stranger, b""), "not a version")])
            with StandIn() as scratch:
                data = make_peer(scratch).record(topic, pallet(7)).value[5:]
            good = Record(prefixed(peer.register(f"{topic}-value"), data))
            invalid = [(spoilt(peer, good), CAUSES[peer.kind])]
            invalid += [(prefixed(stranger, data), "not a version")]
            check(connection, topic, [good], invalid)


@pytest.mark.parametrize("in_header", [False, True], ids=["prefix", "header"])
def test_protobuf_indexes_choose_the_message_type(link, new_topic, schemas, in_header):
    conf = {"schema_id_serializer": header_schema_id_serializer} if in_header else {}
    peer, topic = ProtobufPeer(schemas, **conf), new_topic("registered")
    first = peer.record(topic, pallet(7))
    peer.message = "Crate"
    second = peer.record(topic, {"label": CANARY})
    if in_header:
        crossed = replace(second, value=first.value)
    else:
        crossed = Record(second.value[:7] + first.value[6:])
    check(link, topic, [first, second], [(crossed, "Crate")])


def test_ids_that_are_missing_or_malformed(link, new_topic, schemas):
    topic = new_topic("registered")
    own = register_json(schemas, f"{topic}-value", "integer")
    of_keys = register_json(schemas, f"{topic}-key", "array")

    def headed(value, header):
        return Record(value, headers=[("trace", None), ("__value_schema_id", header)])

    valid = [
        prefixed(own, b"1"),
        headed(b"2", prefixed(own, b"")),
        headed(prefixed(own, b"3"), None),
    ]
    invalid = [
        *((value, "it has no schema id") for value in (b"", b"\0\0\0", b'"canary"')),
        (Record(b"1", headers=[("__key_schema_id", prefixed(own, b""))]), "it has no schema id"),
        (prefixed(own, b""), "the text is empty"),
        (prefixed(of_keys, b"[]"), "not a version"),
        (b"\0\xff\xff\xff\xffcanary", "not a version"),
        (headed(b"1", b"\1" + uuid.UUID(int=1).bytes), "not a version"),
        # A deserializer goes by the header, and fails.
        (headed(prefixed(own, b"1"), prefixed(of_keys, b"")), "not a version"),
        (headed(prefixed(own, b"1"), b"canary"), "__value_schema_id holds no schema id"),
        (headed(prefixed(own, b"1"), b"\1canary"), "__value_schema_id holds no schema id"),
    ]
    check(link, topic, valid, invalid)


def test_a_version_that_is_registered_later_counts_at_once(link, new_topic, schemas):
    topic, sent = new_topic("registered"), []
    for kind, data in {"integer": b"1", "array": b"[]", "object": b"{}"}.items():
        value = prefixed(register_json(schemas, unique("other"), kind), data)
        check(link, topic, sent, [(value, "not a version")])
        register_json(schemas, f"{topic}-value", kind)
        sent.append(value)
        check(link, topic, sent)


def test_a_serde_rule_names_the_subject(link, new_topic, schemas):
    topic = new_topic("registered-shared")
    usual = prefixed(register_json(schemas, f"{topic}-value", "array"), b"[]")
    shared = prefixed(register_json(schemas, "shared", "integer"), b"1")
    check(link, topic, [shared], [(usual, "not a version of the subject shared")])


def test_a_registered_schema_that_cannot_be_enforced_passes_nothing(link, new_topic, schemas):
    topic = new_topic("registered")
    broken = schemas.register(f"{topic}-value", '{"type": "nothing"}')
    partial = schemas.register(f"{topic}-value", '{"prefixItems": [false]}', "JSON")
    invalid = [(prefixed(broken, b""), "version 1: "), (prefixed(partial, b"[1]"), "prefixItems")]
    check(link, topic, [], invalid)


def test_made_up_ids_cost_the_registry_few_questions(link, new_topic, schemas):
    topic = new_topic("registered")
    register_json(schemas, f"{topic}-value", "integer")
    guids = [[("__value_schema_id", b"\1" + uuid.UUID(int=n).bytes)] for n in range(200)]
    records = [prefixed(10_000 + n, b"1") for n in range(200)]
    records += [Record(b"1", headers=headers) for headers in guids]
    before = len(schemas.requests)
    assert len(reasons(send(link, topic, batch(*records)))) == 400
    assert len(schemas.requests) - before <= 10

    before = len(schemas.asked("/guids/"))
    check(link, topic, [], [(records[-1], "not a version")] * 10)
    assert len(schemas.asked("/guids/")) == before + 1


def test_sighup_changes_the_rules_of_an_open_connection(validating, kafka):
    entry, topic = JSON | {"mode": "observe"}, kafka.topic()
    running = validating(entry)
    file = running.folder / "value.json"
    with connect(running) as connection:
        check(connection, topic, [b"x"])

        entry["mode"] = "enforce"
        assert running.reload()
        check(connection, topic, [b"1", b"[]"], [(b"x", "not valid JSON")])

        entry["value"] = {"schema": file.name}
        file.write_text('{"type": "integer"}')
        assert running.reload()
        check(connection, topic, [b"1"], [(b"[]", "an integer is required")])

        file.write_text('{"type": "array"}')
        assert running.reload()
        check(connection, topic, [b"[]"], [(b"1", "an array is required")])

        file.write_text('{"type": ')
        assert not running.reload()
        check(connection, topic, [b"[]"], [(b"1", "an array is required")])

        entry |= {"topics": ["other"], "value": "json"}
        assert running.reload()
        check(connection, topic, [b"x"])


BAD_FILES = {
    "cut.json": '{"type": ',
    "cut.avsc": '{"type": "record"}',
    "cut.proto": "message {",
    "empty.json": "",
    "loose.json": '{"prefixItems": [false]}',
    "refers.json": '{"$ref": "elsewhere.json"}',
}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"topics": ...}, "topics"),
        ({"topics": []}, "topics"),
        ({"topics": [""]}, "has no value"),
        ({"value": ...}, "validate needs key, value or both"),
        ({"value": None}, "value must be json, registry or {schema: FILE}"),
        ({"value": "avro"}, "value must be json, registry or {schema: FILE}"),
        ({"key": ["json"]}, "key must be json, registry or {schema: FILE}"),
        ({"value": "registry"}, "the listener's cluster has none"),
        ({"valeu": "json"}, "valeu"),
        ({"mode": "warn"}, "mode must be enforce or observe"),
        ({"value": {}}, "schema"),
        ({"value": {"shema": "order.avsc"}}, "shema"),
        ({"value": {"schema": ["order.avsc"]}}, "must be one value"),
        ({"value": {"schema": "order.txt"}}, "name a FILE.avsc"),
        ({"value": {"schema": "absent.avsc"}}, "absent.avsc: No such file"),
        ({"value": {"schema": "absent.json"}}, "absent.json: No such file"),
        ({"value": {"schema": "cut.json"}}, "ends early"),
        ({"value": {"schema": "cut.avsc"}}, '"name" is required'),
        ({"value": {"schema": "cut.proto"}}, "cut.proto"),
        ({"value": {"schema": "empty.json"}}, "the text is empty"),
        ({"value": {"schema": "loose.json"}}, "cannot be enforced in full"),
        ({"value": {"schema": "refers.json"}}, "elsewhere.json"),
        ({"value": {"schema": "order.proto"}}, "size.proto"),
        ({"value": {"schema": "order.proto:Ordre", "proto_path": "imports"}}, "no message type"),
    ],
)
def test_a_wrong_setting_is_refused(proxy, sluice, dead_address, change, cause):
    entry = {name: value for name, value in (JSON | change).items() if value is not ...}
    made = proxy(dead_address, start=False, listener={"filters": [entry]})
    (made.folder / "imports").mkdir()
    for name, text in (FILES | BAD_FILES).items():
        (made.folder / name).write_text(text)
    error = sluice.run("config", "check", made.file).error
    assert cause in error
    assert "sluice.yaml" in error
    assert cause in sluice.run("proxy", "--config", made.file).error
