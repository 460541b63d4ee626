"""`sluice schemas`."""

import json

import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient

from harness import unique
from localregistry import Fault, Reference

PROTO = 'syntax = "proto3";\r\nmessage Tag {\r\n\tstring text = 1;\r\n}\r\n'
JSON = '{"$schema":"http://json-schema.org/draft-07/schema#","type":"object"}'


def fixed(name, size=1):
    return json.dumps({"type": "fixed", "name": name, "size": size})


@pytest.fixture
def schemas(sluice, registry):
    return lambda *args: sluice.run("schemas", "--registry", registry.url, *args)


def test_subjects_are_listed_with_their_latest_versions(sluice, any_registry):
    start = unique("s")
    any_registry.register(f"{start}-c", fixed("Code"))
    latest = {
        "c": ("AVRO", 2, any_registry.register(f"{start}-c", fixed("Code", 2))),
        "b": ("PROTOBUF", 1, any_registry.register(f"{start}-b", PROTO, "PROTOBUF")),
        "a": ("JSON", 1, any_registry.register(f"{start}-a", JSON, "JSON")),
    }
    rows = sluice.run("schemas", "--registry", any_registry.url).records
    assert [row for row in rows if row["subject"].startswith(start)] == [
        {"subject": f"{start}-{end}", "type": kind, "version": version, "id": schema_id}
        for end, (kind, version, schema_id) in sorted(latest.items())
    ]


def test_one_subject_whatever_its_name(sluice, any_registry):
    subject, code = unique("a/b c?d#e%f+"), unique("code")
    any_registry.register(code, fixed("Code"))
    text = json.dumps(
        {"type": "record", "name": "R", "doc": subject, "fields": [{"name": "f", "type": "Code"}]}
    )
    schema_id = any_registry.register(subject, text, references=[Reference("Code", code)])
    any_registry.register(subject, fixed("Other"))
    show = ["schemas", subject, "--registry", any_registry.url]
    assert sluice.run(*show, "--version", 1).records == [
        {
            "subject": subject,
            "type": "AVRO",
            "version": 1,
            "id": schema_id,
            "versions": [1, 2],
            "references": [{"name": "Code", "subject": code, "version": 1}],
            "schema": text,
        }
    ]
    assert sluice.run(*show).records[0]["schema"] == fixed("Other")
    assert "has no version 3; it has 1,2" in sluice.run(*show, "--version", 3).error
    assert "has no subject" in sluice.run("schemas", unique("s"), *show[2:]).error


def test_tables(schemas, registry):
    registry.register("tag.proto", PROTO, "PROTOBUF")
    registry.register("tags-value", PROTO, "PROTOBUF", [Reference("a/tag.proto", "tag.proto")])
    assert schemas("--output", "table").lines == [
        "SUBJECT     TYPE      VERSION  ID",
        "tag.proto   PROTOBUF        1   1",
        "tags-value  PROTOBUF        1   2",
    ]
    assert schemas("tags-value", "--output", "table").lines == [
        "SUBJECT     TYPE      VERSION  ID  VERSIONS",
        "tags-value  PROTOBUF        1   2  1",
        "",
        "REFERENCE    SUBJECT    VERSION",
        "a/tag.proto  tag.proto        1",
        "",
        'syntax = "proto3";',
        "message Tag {",
        "  string text = 1;",
        "}",
    ]


@pytest.mark.parametrize("output", ["table", "json"])
def test_no_control_reaches_the_terminal(schemas, registry, output):
    name = "a\x1b[2J\x9b\u202e\rb"
    registry.register(name, f"// {name}\n", "PROTOBUF", [Reference(name, name)])
    for args in ([], [name], [name, "--version", 2]):
        result = schemas(*args, "--output", output)
        assert "a\\u001b[2J" in result.stdout + result.stderr
        assert not set(result.stdout + result.stderr) & set("\x1b\x9b\u202e\r")


def test_a_soft_deleted_version_is_shown_by_its_number(schemas, registry):
    for size in (1, 2):
        registry.register("code", fixed("Code", size))
    SchemaRegistryClient({"url": registry.url}).delete_version("code", 2)
    assert schemas("code").records[0]["version"] == 1
    (deleted,) = schemas("code", "--version", 2).records
    assert (deleted["schema"], deleted["versions"]) == (fixed("Code", 2), [1])


def test_a_large_schema(schemas, registry):
    text = json.dumps({"type": "enum", "name": "E", "symbols": [f"S{n}" for n in range(400_000)]})
    registry.register("large", text)
    assert schemas("large").records[0]["schema"] == text


def test_a_list_that_comes_in_pages(schemas, registry):
    names = [f"s{n:04}" for n in range(1003)]
    for name in names:
        registry.register(name, '"int"')
    registry.faults = [
        Fault(200, json.dumps(names[1000:]), path="/subjects?offset=1000"),
        Fault(200, json.dumps(names[:1000]), times=1),
    ]
    assert [row["subject"] for row in schemas().records] == names


def test_another_format_is_listed_and_a_failure_is_not_hidden(schemas, registry):
    registry.register("invoice", "<schema/>", "XSD")
    assert schemas().records == [{"subject": "invoice", "type": None, "version": None, "id": None}]
    assert "not Avro, Protobuf or JSON Schema" in schemas("invoice").error
    registry.faults = [Fault(422, '{"error_code":42201}', path="/latest")]
    assert "HTTP 422, error code 42201" in schemas().error


@pytest.mark.parametrize(
    "args, cause",
    [
        ([], "--registry URL"),
        ([""], "name is empty"),
        (["--version", 1], "needs a subject"),
        (["a", "--version", 0], "a number from 1"),
        (["a", "--version", "new"], "a number from 1"),
        (["--output", "csv"], "table or json"),
    ],
)
def test_a_mistake_is_named(sluice, args, cause):
    assert cause in sluice.run("schemas", *args).error
