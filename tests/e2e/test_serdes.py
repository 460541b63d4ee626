"""Choosing serdes, and filtering on what they decode."""

import io
import json

import fastavro
import pytest

from harness import Reader, Record
from harness.registry import framed

pytestmark = pytest.mark.any_fetcher

SIMPLE = ["string", "int32", "int64", "uint32", "uint64", "hex", "msgpack", "protobuf-raw"]
ADDED = ["int16", "float", "double", "uuid", "base64"]

PARCEL = {
    "type": "record",
    "name": "Parcel",
    "namespace": "depot",
    "fields": [
        {"name": "code", "type": "string"},
        {"name": "state", "type": ["null", "string"], "default": None},
        {"name": "kind", "type": {"type": "enum", "name": "Kind", "symbols": ["BOX", "TUBE"]}},
        {
            "name": "owed",
            "type": [
                "null",
                {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2},
            ],
            "default": None,
        },
    ],
}
PARCEL_PROTO = """syntax = "proto3";
package depot;
import "common/size.proto";
message Label { string text = 1; }
message Parcel { string tracking_code = 1; common.Size size = 2; int64 parcel_id = 3; }
"""
SIZE_PROTO = 'syntax = "proto3";\npackage common;\nmessage Size { int32 cm = 1; }\n'

SAVED = {
    "clean": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank-lines": lambda text: f"\n\n{text}\n\n".encode(),
    "no-last-newline": lambda text: text.rstrip("\n").encode(),
}


def avro(value, schema=PARCEL):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def parcel(code, **more):
    return avro({"code": code, "kind": "BOX", **more})


@pytest.fixture
def read(sluice, kafka):
    """Decoding does not depend on the fetcher."""
    return Reader(sluice, None, kafka.address)


@pytest.fixture
def avsc(tmp_path):
    path = tmp_path / "parcel.avsc"
    path.write_text(json.dumps(PARCEL))
    return path


def offered(sluice, topic, *flags):
    """Less the serdes that were added after these, which have tests of their own."""
    (lists,) = sluice.run("serdes", topic, "--output", "json", *flags).records
    newer = {*lists["key"][lists["key"].index(ADDED[-1]) + 1 :]}
    return {side: [name for name in names if name not in newer] for side, names in lists.items()}


def test_without_a_registry_text_comes_first(sluice):
    assert offered(sluice, "orders") == {"key": SIMPLE + ADDED, "value": SIMPLE + ADDED}


def test_consumer_offsets_is_offered_on_its_topic_only(sluice):
    expected = ["consumer-offsets", *SIMPLE, *ADDED]
    assert offered(sluice, "__consumer_offsets") == {"key": expected, "value": expected}


def test_the_registry_is_offered_and_preselected_by_its_subjects(sluice, registry):
    def lists(topic):
        return offered(sluice, topic, "--registry", registry.url)

    registry.register("orders-value", '"string"')
    assert lists("orders") == {"key": SIMPLE + ADDED, "value": ["registry", *SIMPLE, *ADDED]}
    assert lists("other") == {"key": SIMPLE + ADDED, "value": SIMPLE + ADDED}

    registry.register("depot.Parcel", json.dumps(PARCEL))
    listed = ["string", "registry", *SIMPLE[1:], *ADDED]
    assert lists("other") == {"key": listed, "value": listed}
    assert lists("orders")["value"][0] == "registry"


def test_flags_win_over_rules_and_rules_over_subjects(sluice, registry, avsc, tmp_path):
    registry.register("metrics.cpu-value", '"string"')
    config = tmp_path / "sluice.yaml"
    config.write_text(f"""clusters:
  local:
    bootstrap: 127.0.0.1:1
    registry: {registry.url}
    serdes:
      - {{topics: ["metrics.*"], value: msgpack}}
      - {{topics: [parcels], value_schema: {avsc.name}}}
      - {{topics: ["*"], key: int64, value: hex}}
""")

    def first(topic, *flags):
        lists = offered(sluice, topic, "--config", config, *flags)
        return lists["key"][0], lists["value"][0]

    assert first("metrics.cpu") == ("int64", "msgpack")
    assert first("parcels") == ("int64", "avro")
    assert first("metrics.cpu", "--value-serde", "registry") == ("int64", "registry")


def test_each_topic_of_a_read_has_its_own_serde(read, kafka, registry):
    plain, typed = kafka.topic('{"code":"oak"}'), kafka.topic()
    typed.produce(framed(registry.register(f"{typed}-value", json.dumps(PARCEL)), parcel("oak")))
    found = read(plain, typed, "--registry", registry.url, "--where", "$.code = oak").records
    assert {each["topic"]: each["valueSerde"] for each in found} == {
        str(plain): "string",
        str(typed): "registry",
    }


def test_framed_records_are_decoded_whatever_the_subjects(read, kafka, registry):
    schema = registry.register("depot.Parcel", json.dumps(PARCEL))
    text = registry.register("depot.Code", '"string"')
    topic = kafka.topic(
        Record('{"kind":"BOX"}', "k7"),
        Record(framed(schema, parcel("a")), framed(text, b"\4k7")),
        Record(parcel("b"), "k8", headers=[("__value_schema_id", framed(schema))]),
        "a line of text",
    )
    search = (topic, "--registry", registry.url)
    found = read(*search, "--where", "$.kind = BOX")
    assert [each["valueSerde"] for each in found.records] == ["string", "registry", "registry"]
    assert found.stats["warnings"] == []
    assert read(*search, "--contains", "box").offsets == [0, 1, 2]
    assert read(*search, "--script", "return value.code", "--where", "$.kind = BOX").offsets == [
        1,
        2,
    ]
    assert read(*search, "--key", "k7").offsets == [0, 1]
    assert read(*search, "--where", "$.kind = TUBE").status == 1
    by_subject = read(*search, "--value-subject", "depot.Parcel", "--where", "$.code = a")
    assert by_subject.offsets == [1]


def test_choosing_both_serdes_needs_no_registry(read, kafka, dead_address):
    down = (kafka.topic("a"), "--registry", f"http://{dead_address}")
    assert dead_address in read(*down).error
    assert read(*down, "--key-serde", "hex", "--value-serde", "hex").values == ["61"]


def test_every_filter_sees_the_decoded_form(read, kafka, avsc):
    owes = avro({"code": "c", "kind": "TUBE", "owed": None})[:-1] + b"\x02\x04\xfb\x4b"
    topic = kafka.topic(parcel("needle-1", state="LATE"), parcel("crème"), owes, None)
    for flags, offsets in [
        (["--contains", "NEEDLE-1"], [0]),
        (["--contains", "CRÈME"], [1]),
        (["--contains", "tube"], [2]),
        (["--contains", '"state":null'], [1, 2]),
        (["--contains", "-12.05"], [2]),
        (["--regex", r'"code":"\w+-\d"'], [0]),
        (["--jsonpath", "$[?(@.kind == 'BOX')]"], [0, 1]),
        (["--where", "$.owed < 0"], [2]),
        (["--where", "$.state missing"], [1, 2, 3]),
        (["--where", "$..code = c"], [2]),
    ]:
        assert read(topic, "--value-schema", avsc, *flags).offsets == offsets, flags


@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        ([], {"state": "LATE", "owed": None}),
        (["--avro-nulls", "hide"], {"state": "LATE"}),
        (["--avro-unions", "short"], {"state": {"string": "LATE"}, "owed": None}),
        (["--avro-unions", "full", "--avro-nulls", "hide"], {"state": {"string": "LATE"}}),
    ],
)
def test_display_options_change_the_output_and_not_the_filter(read, kafka, avsc, flags, shown):
    topic = kafka.topic(parcel("a"), parcel("b", state="LATE"), b"\x7f")
    search = ("--where", "$.state = LATE", "--contains", '"owed":null')
    result = read(topic, "--value-schema", avsc, *search, *flags)
    assert result.values == [{"code": "b", "kind": "BOX", **shown}]
    assert read(topic, "--value-schema", avsc, *flags).stats["fallbacks"] == 1


@pytest.mark.parametrize(
    "flags", [["--contains", "absent-text"], ["--where", "$.code = absent"], ["--where", "$.x > 1"]]
)
def test_a_search_counts_the_records_that_did_not_fit(read, kafka, avsc, flags):
    huge = b"\xfe\xff\xff\xff\xff\xff\xff\xff\x7f"
    topic = kafka.topic(parcel("a"), parcel("b")[:-1], huge, parcel("c"))
    result = read(topic, "--value-schema", avsc, *flags)
    assert (result.status, result.stats["fallbacks"]) == (2, 2)


def test_a_fallback_is_text_with_a_note(read, kafka, avsc):
    topic = kafka.topic("plain oak", parcel("oak") + b"xy")
    text, padded = read(topic, "--value-schema", avsc, "--contains", "oak").records
    assert (text["value"], text["valueSerde"], len(text["notes"])) == ("plain oak", "string", 1)
    assert (padded["value"]["code"], padded["valueSerde"]) == ("oak", "avro")
    assert "2 bytes" in padded["notes"][0]


def test_a_key_is_found_under_every_version_of_its_schema(read, kafka, registry):
    topic = kafka.topic()
    first = {"type": "record", "name": "Id", "fields": [{"name": "id", "type": "long"}]}
    zone = {"name": "zone", "type": ["null", "string"], "default": None}
    second = {**first, "fields": [*first["fields"], zone]}
    keys = [
        framed(registry.register(f"{topic}-key", json.dumps(schema)), avro(key, schema))
        for schema, key in [
            (first, {"id": 7}),
            (first, {"id": 8}),
            (second, {"id": 7}),
            (second, {"id": 7, "zone": "east"}),
        ]
    ]
    topic.produce(*(Record("v", key=key) for key in keys))
    search = (topic, "--registry", registry.url, "--key", '{"id": 7}')
    assert read(*search).offsets == [0, 2]
    assert "several forms" in read(*search, "--key-partition").error


def test_a_long_key_is_not_taken_for_a_schema_id_record_by_record(read, kafka, registry):
    topic = kafka.topic(*[Record("v", key=(4242).to_bytes(8))] * 100_000)
    flags = (topic, "--registry", registry.url, "--where", "key = 4242", "--count")
    assert read(*flags, "--key-serde", "int64").lines == ["100000"]
    assert read(*flags, "--key-serde", "registry").stats["fallbacks"] == 100_000
    assert registry.asked("/schemas/") == [f"/schemas/ids/0?subject={topic}-key", "/schemas/ids/0"]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_schema_files_read_alike_however_they_were_saved(read, kafka, tmp_path, save):
    (tmp_path / "parcel.avsc").write_bytes(save(json.dumps(PARCEL, indent=2) + "\n"))
    (tmp_path / "parcel.proto").write_bytes(save(PARCEL_PROTO))
    (tmp_path / "lib" / "common").mkdir(parents=True)
    (tmp_path / "lib" / "common" / "size.proto").write_bytes(save(SIZE_PROTO))
    topic = kafka.topic(Record(b"\x0a\x02T1\x12\x02\x08\x05", key=parcel("a")))
    (record,) = read(
        topic,
        *("--key-schema", tmp_path / "parcel.avsc"),
        *("--value-schema", f"{tmp_path}/parcel.proto:Parcel", "--proto-path", tmp_path / "lib"),
    ).records
    assert record["key"] == {"code": "a", "state": None, "kind": "BOX", "owed": None}
    assert record["value"] == {"tracking_code": "T1", "size": {"cm": 5}, "parcel_id": "0"}
    assert (record["keySerde"], record["valueSerde"]) == ("avro", "protobuf")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.avsc", '{"type": "record",\n "name": "A",}', "line 2"),
        ("a.avsc", '{"type": "array", "items": "Gone"}', "Gone"),
        ("a.avsc", "", "empty"),
        ("a.proto", 'syntax = "proto3";\nmessage A { int32 = 1; }', "2"),
        ("a.proto", PARCEL_PROTO, "common/size.proto"),
    ],
)
def test_a_bad_schema_file_is_refused_before_connecting(sluice, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    error = sluice.run("read", "orders", "--value-schema", tmp_path / name).error
    assert name in error
    assert cause in error.replace(str(tmp_path), "")


def test_a_string_key_needs_no_quotes(sluice, read, kafka, registry):
    topic = kafka.topic()
    registry.register(f"{topic}-key", '"string"')
    cluster = ("-b", kafka.address, "--registry", registry.url)
    for key in ["k7", '"k7"', "7"]:
        assert sluice.run("produce", topic, *cluster, "--key", key, "--value", "v").status == 0
    assert [each["key"] for each in read(topic, *cluster[2:]).records] == ['"k7"', '"k7"', '"7"']
    assert read(topic, *cluster[2:], "--key", "k7").offsets == [0, 1]
    assert "line 1" in sluice.run("produce", topic, *cluster, "--key", '"k7', "--value", "v").error


@pytest.mark.parametrize(
    ("name", "schema", "keys"),
    [
        (
            "key.proto",
            """syntax = "proto3";
            import "google/protobuf/timestamp.proto";
            import "validate/validate.proto";
            enum Region { UNKNOWN = 0; EU = 1; }
            message Key {
              string order_id = 1 [(validate.rules).string.min_len = 1];
              Region region = 2;
              google.protobuf.Timestamp at = 3;
            }""",
            [
                {"order_id": "a"},
                {"orderId": "b", "region": "EU"},
                {"order_id": "a", "region": 1},
                {"order_id": "a", "at": "2025-01-01T00:00:00.000Z"},
            ],
        ),
        (
            "key.avsc",
            """{"type": "record", "name": "Key", "fields": [
              {"name": "id", "type": ["null", "string"]},
              {"name": "day", "type": {"type": "int", "logicalType": "date"}, "default": 3}]}""",
            [{"id": "a"}, {"id": {"string": "b"}}, {"id": "a", "day": 20000}],
        ),
    ],
    ids=["protobuf", "avro"],
)
def test_a_key_is_found_as_it_was_typed(sluice, read, kafka, tmp_path, name, schema, keys):
    (tmp_path / name).write_text(schema)
    topic = kafka.topic()
    typed = [(topic, "--key-schema", tmp_path / name, "--key", json.dumps(key)) for key in keys]
    for flags in typed:
        assert sluice.run("produce", "-b", kafka.address, *flags, "--value", "v").status == 0
    assert [read(*flags).offsets for flags in typed] == [[n] for n in range(len(keys))]


@pytest.mark.parametrize(
    "flags", [["--contains", "FAILED"], ["--where", "$.status = FAILED"], ["--output", "value"]]
)
def test_a_read_says_when_an_old_schema_leaves_data_unread(read, kafka, tmp_path, flags):
    old = {"type": "record", "name": "A", "fields": [{"name": "id", "type": "string"}]}
    (tmp_path / "old.avsc").write_text(json.dumps(old))
    (tmp_path / "old.proto").write_text('syntax = "proto3"; message A { string id = 1; }')
    for name, fits, rest in [("old.avsc", b"\2a", b"\x0c"), ("old.proto", b"\n\1a", b"\x12\6")]:
        topic = kafka.topic(fits, fits + rest + b"FAILED")
        stats = read(topic, "--value-schema", tmp_path / name, *flags).stats
        assert (stats["partial"], stats["fallbacks"]) == (1, 0)
        assert "not decoded exactly" in stats["warnings"][0]


def test_the_closing_line_says_why_records_fell_back(read, kafka, registry):
    flags = ("--registry", registry.url, "--value-serde", "registry", "--where", "$.a = 1")
    result = read(kafka.topic(framed(77, b"x")), *flags, stats=False)
    assert "(the registry has no schema 77)" in result.stderr


def test_a_stale_header_loses_to_a_prefix_that_fits(read, kafka, registry):
    memo = {"name": "memo", "type": ["null", "string"]}
    old = registry.register("old", json.dumps({"type": "record", "name": "Old", "fields": [memo]}))
    new = registry.register("new", json.dumps(PARCEL))
    headers = [("__value_schema_id", framed(old, b""))]
    topic = kafka.topic(Record(framed(new, parcel("oak")), headers=headers))
    for search in (["--contains", "oak"], ["--where", "$.code = oak"]):
        result = read(topic, "--registry", registry.url, "--value-serde", "registry", *search)
        assert [each["valueSchemaId"] for each in result.records] == [new]


def test_raw_protobuf_is_searched_through_its_escapes(read, kafka):
    topic = kafka.topic(b"\x0a\x05caf\xc3\xa9", b"\x0a\x04cafe")
    assert read(topic, "--value-serde", "protobuf-raw", "--contains", "CAFÉ").offsets == [0]
