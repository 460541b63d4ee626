"""Schema contexts, aliases and rules: what a subject changes about an id, and about a write."""

import contextlib
import json

import pytest

from harness import Reader, wire
from harness.batches import batch_values
from harness.registry import avro_record, framed
from localregistry import Fault, Reference

pytestmark = pytest.mark.any_fetcher

PERSON = avro_record("Person", email="string")
NOTE = avro_record("Note", text="string")


@pytest.fixture
def read(sluice, kafka, registry):
    return lambda *args: Reader(sluice, None, kafka.address)(*args, "--registry", registry.url)


@pytest.fixture
def produce(sluice, kafka, registry):
    flags = ["produce", "-b", kafka.address, "--registry", registry.url]
    return lambda topic, value, *more: sluice.run(*flags, topic, "--value", value, *more)


@pytest.fixture
def twins(kafka, registry):
    """Two topics with the same bytes. Id 1 is a Note for the first, and a Person for the second."""
    notes, people = (kafka.topic(framed(1, b"\4zq")) for _ in range(2))
    assert registry.register(f"{notes}-value", NOTE) == 1
    assert registry.register(f":.east:{people}-value", PERSON) == 1
    return notes, people


def test_an_id_is_that_of_the_context_that_holds_the_subject(read, twins):
    notes, people = twins
    found = {each["topic"]: each["value"] for each in read(notes, people).records}
    assert found == {notes.name: {"text": "zq"}, people.name: {"email": "zq"}}


def test_an_id_of_another_subject_is_in_that_context_too(read, registry, twins):
    _, people = twins
    assert registry.register("Tag", avro_record("Tag", tag="string")) == 2
    assert registry.register(":.east:Phone", avro_record("Phone", phone="string")) == 2
    people.produce(framed(2, b"\0047!"))
    assert read(people).values == [{"email": "zq"}, {"phone": "7!"}]


def test_references_follow_their_context(read, produce, kafka, registry):
    topic, holder = kafka.topic(), avro_record("Holder", inner="Inner")
    registry.register("inner", avro_record("Inner", text="string"))
    registry.register(":.east:leaf", avro_record("Leaf", email="string"))
    registry.register("leaf", avro_record("Leaf", text="string"))
    inner = avro_record("Inner", leaf="Leaf")
    registry.register(":.east:inner", inner, references=[Reference("Leaf", "leaf")])
    registry.register(f":.east:{topic}-value", holder, references=[Reference("Inner", "inner")])
    value = {"inner": {"leaf": {"email": "zq"}}}
    assert produce(topic, json.dumps(value)).status == 0
    assert read(topic).values == [value]


def test_a_registry_that_takes_the_subject_as_a_filter(read, kafka, registry):
    topic = kafka.topic(framed(registry.register("Note", NOTE), b"\4zq"))
    registry.faults = [Fault(404, '{"error_code":40403}', path="?subject=")]
    assert read(topic, "--value-serde", "registry").values == [{"text": "zq"}]


def test_the_servers_masks_go_by_the_context(serve, registry, twins):
    notes, people = twins
    masks = [{"name": "emails", "topics": [people.name], "value": ["$.email"]}]
    api = serve(cluster={"registry": {"url": registry.url}}, masks=masks).anonymous
    assert api.read(notes).values == ['{"text":"zq"}']
    assert api.read(people).values == ['{"email":"***"}']


@pytest.fixture
def through(proxy, kafka, registry):
    """`through(*filters)` is a connection through a proxy that has them."""
    with contextlib.ExitStack() as links:

        def connect(*filters, **sections):
            cluster, listener = {"registry": {"url": registry.url}}, {"filters": list(filters)}
            running = proxy(kafka.address, listener=listener, cluster=cluster, **sections)
            return links.enter_context(wire.Wire(running.node_port(1)))

        yield connect


def fetched(link, topic):
    (answer,) = link.call("Fetch", 12, **wire.fetch(topic, 0))["responses"]
    return list(batch_values(answer["partitions"][0]["records"]).values())


def is_taken(link, topic, value):
    (answer,) = link.call("Produce", 9, **wire.produce(topic, value))["responses"]
    return answer["partition_responses"][0]["error_code"] == 0


def test_the_proxys_masks_and_views_go_by_the_context(through, twins):
    notes, people = twins
    link = through(masks=[{"name": "emails", "topics": ["*"], "value": ["$..email"]}])
    assert fetched(link, notes) == [framed(1, b"\4zq")]
    assert fetched(link, people) == [framed(1, b"\6***")]

    people.produce(framed(1, b"\4no"))
    link = through({"type": "view", "topics": ["*"], "where": "$.email = no"})
    assert fetched(link, people) == [framed(1, b"\4no")]


def test_the_proxy_validates_by_the_context(through, kafka, registry):
    topic = kafka.topic()
    registry.register("Note", NOTE)
    registry.register(f":.east:{topic}-value", avro_record("Count", n="int"))
    link = through({"type": "validate", "topics": ["*"], "value": "registry"})
    assert is_taken(link, topic, framed(1, b"\4"))
    assert not is_taken(link, topic, framed(1, b"\4zq"))


def test_avro_bytes_have_no_length_in_the_proxy(through, kafka, registry):
    topic = kafka.topic()
    registry.register(f"{topic}-value", '"bytes"')
    masks = [{"name": "all", "topics": ["*"], "value": True}]
    link = through({"type": "validate", "topics": ["*"], "value": "registry"}, masks=masks)
    assert is_taken(link, topic, framed(1, b"oak"))
    assert fetched(link, topic) == [framed(1, b"***")]


@pytest.mark.parametrize("hidden", ["alias", "cut short"])
def test_a_subject_that_the_list_lacks(read, produce, sluice, kafka, registry, hidden):
    topic = kafka.topic()
    if hidden == "alias":
        registry.register("Person", PERSON)
        registry.store.configs[f"{topic}-value"] = {"alias": "Person"}
    else:
        registry.register(f"{topic}-value", PERSON)
        registry.faults = [Fault(path="/subjects/"), Fault(200, '["other"]', path="/subjects")]
    assert produce(topic, '{"email":"zq"}').status == 0
    assert read(topic, "--value-serde", "hex").values == ["00 00 00 00 01 04 7A 71"]
    assert read(topic, "--where", "$.email = zq").values == [{"email": "zq"}]
    (offered,) = sluice.run("serdes", topic, "--registry", registry.url).records
    assert offered["value"][0] == "registry"


def test_a_login_that_is_refused_a_subject_writes_plain_text(read_once, produce, kafka, registry):
    topic = kafka.topic()
    registry.faults = [Fault(403, path=f"/subjects/{topic}-value")]
    assert produce(topic, "oak").status == 0
    assert read_once(topic).values == ["oak"]


def rule(executor, **more):
    return {"name": "pii", "kind": "TRANSFORM", "mode": "WRITEREAD", "type": executor, **more}


@pytest.mark.parametrize(
    "rule_set, harm",
    [
        ({"domainRules": [rule("ENCRYPT", tags=["PII"])]}, "stored unencrypted"),
        ({"encodingRules": [rule("ENCRYPT_PAYLOAD")]}, "stored unencrypted"),
        ({"domainRules": [rule("CEL", kind="CONDITION", mode="WRITE")]}, "break its contract"),
        ({"domainRules": [rule("ENCRYPT", disabled=True), rule("CEL", mode="READ")]}, None),
        ({"migrationRules": [rule("JSONATA", mode="UPGRADE")]}, None),
    ],
)
def test_a_rule_for_writers_refuses_the_write(produce, kafka, registry, rule_set, harm):
    topic = kafka.topic()
    registry.register(f"{topic}-value", PERSON, rule_set=rule_set)
    registry.register("configured", PERSON)
    registry.store.configs["configured"] = {"overrideRuleSet": rule_set}
    for flags in ([], ["--value-subject", "configured"]):
        result = produce(topic, '{"email":"zq"}', *flags)
        if harm:
            assert 'rule "pii"' in result.error
            assert harm in result.error
    assert topic.end_offsets() == [0 if harm else 2]


def test_a_read_says_what_is_encrypted(read, kafka, registry):
    topic = kafka.topic(framed(1, b"\4zq"), framed(2, b"\4zq"))
    for phase, kind in [("domainRules", "ENCRYPT"), ("encodingRules", "ENCRYPT_PAYLOAD")]:
        registry.register(f"{topic}-value", PERSON, rule_set={phase: [rule(kind)]})
    fields, whole = read(topic).records
    assert (fields["value"], whole["valueSerde"]) == ({"email": "zq"}, "string")
    assert "encrypts some fields" in fields["notes"][0]
    assert "encrypts all of it" in whole["notes"][0]
    stats = read(topic, "--where", "$.email = ada@example.org").stats
    assert (stats["partial"], stats["fallbacks"]) == (1, 1)
