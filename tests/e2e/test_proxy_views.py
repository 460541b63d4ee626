"""The proxy's `view` filter, in front of a real broker: its settings, and what it shows."""

import json
import random
import re
import time
from collections import Counter
from dataclasses import replace

import pytest
from confluent_kafka.schema_registry import header_schema_id_serializer

from harness import Record, unique, views, wait_until, wire
from harness.proxy import JUDGING_SECONDS
from harness.registry import AvroPeer, JsonPeer, ProtobufPeer
from harness.views import (
    CORRUPT_MESSAGE,
    ROLES,
    TOPIC_AUTHORIZATION_FAILED,
    Client,
    change,
    events,
    view,
)
from localkafka import PASSWORD, USER

viewing, woods = views.viewing, views.woods

PIN_MASK = {"name": "pii", "topics": ["*"], "value": ["$.pin"]}

# A view against a read

SEED = 1
WORDS = ["oak", "Elm", "crème", "GRÖSSE", "a/b", 'say "ash"', "\u212ailn", "\U0001f4e6", "17"]


def some_pallet(rng):
    size = {"width": rng.randrange(-3, 20), "unit": {"name": rng.choice(WORDS), "rest": "1.500s"}}
    return {"id": rng.randrange(20), "tags": rng.sample(WORDS, rng.randrange(4)), "size": size}


def some_text(rng):
    document = json.dumps(some_pallet(rng), ensure_ascii=rng.random() < 0.5)
    odd = [
        " ".join(rng.sample(WORDS, 2)),
        json.dumps(rng.choice(WORDS)),
        document[: rng.randrange(len(document))],
        "\ufeff" + document,
        f"[{document}]",
        str(rng.randrange(20)),
        rng.randbytes(6) + rng.choice(WORDS).encode(),
        b"\0\x7f\0\0\1" + document.encode(),
        "",
        None,
    ]
    return rng.choice([document, rng.choice(odd)])


def some_plain_record(rng):
    names = rng.choices(["wood", "Elm"], k=rng.randrange(3))
    headers = [(name, rng.choice([*WORDS, None])) for name in names]
    return Record(some_text(rng), rng.choice([None, *WORDS, some_text(rng)]), headers=headers)


def some_registered_record(rng, peers, topic):
    """Now and then one that is damaged, or that no serializer wrote."""
    plain = some_plain_record(rng)
    if rng.random() < 0.15:
        return plain
    record = rng.choice(peers).record(topic, some_pallet(rng), key=some_pallet(rng))
    value = record.value
    damaged = [value[: rng.randrange(len(value))], value + b"oak", value[:7] + b"\xff" + value[8:]]
    value = rng.choice(damaged) if rng.random() < 0.2 else value
    return replace(record, value=value, headers=record.headers + plain.headers)


def some_filter(rng, kind):
    word, number = rng.choice(WORDS), rng.randrange(20)
    quoted, plain = json.dumps(word), rng.choice(["oak", "elm", "CRÈME", "kiln"])
    boxes = {
        "contains": [word, word.swapcase(), word[:2], '"tags":[]', "width", r"cr\u00e8me"],
        "regex": [f"{plain}|{number}$", rf'"id": ?{number // 2}\b', f"(?-i){plain}", f"^.?{plain}"],
        "jsonpath": [
            f"$[?(@.id > {number})]",
            f"$.tags[?(@ == {quoted})]",
            f"$..[?(@.name == {quoted})]",
            f"$.tags[{number % 3}]",
        ],
        "script": [
            f"return value?.id < {number} || value?.size?.width > value?.id",
            f"return valueText?.includes({quoted}) || headers.wood == {quoted}",
            f"return key?.id > {number} || key === {quoted}",
            f"return (offset + partition + timestamp + valueSize + keySize) % 3 == {number % 3}",
            'return typeof value == "string"',
        ],
    }
    conditions = [
        f"$.id >= {number // 2}",
        f"$.size.unit.name != {plain}",
        f"$.tags[*] = {plain}",
        f"key:$.id < {number}",
        f"key contains {plain}",
        f"value = {word}",
        r"value matches \d\d",
        f"header:wood = {plain}",
        "header:Elm missing",
        "$.tags[0] exists",
        "key missing",
    ]
    chosen = {kind: rng.choice(boxes[kind])} if kind in boxes else {}
    if kind in ("contains", "regex") and rng.random() < 0.5:
        chosen["anywhere"] = True
    if count := rng.choice([0, 0, 1] if chosen else [1, 1, 2]):
        chosen["where"] = rng.sample(conditions, count)
    return chosen


def flags_of(chosen):
    boxes = [f"--{key}={text}" for key, text in chosen.items() if isinstance(text, str)]
    conditions = [f"--where={text}" for text in chosen.get("where", [])]
    return boxes + conditions + ["--anywhere"] * chosen.get("anywhere", False)


@pytest.mark.not_under_tsan
@pytest.mark.parametrize("make_peer", [None, AvroPeer, ProtobufPeer, JsonPeer])
def test_a_view_has_the_records_of_a_read(viewing, sluice, kafka, registry, make_peer):
    rng = random.Random(f"{SEED} {make_peer and make_peer.kind}")
    topic = kafka.topic(config={"retention.ms": "-1"})
    if make_peer:
        in_header = make_peer(registry, schema_id_serializer=header_schema_id_serializer)
        peers = [make_peer(registry), in_header]
        records = [some_registered_record(rng, peers, topic) for _ in range(120)]
    else:
        # Enough for the prefilter to take several stretches of a batch, and to be rested.
        records = [some_plain_record(rng) for _ in range(900)]
    records = [replace(each, timestamp=1_700_000_000_000 + n) for n, each in enumerate(records)]
    cuts = [0, 1, *sorted(rng.sample(range(2, 100), 3)), len(records)]
    for codec, start, end in zip(
        ["zstd", "gzip", "snappy", "lz4", "none"], cuts, cuts[1:], strict=False
    ):
        topic.produce_batch(*records[start:end], compression_type=codec)
    with Client(kafka.address) as direct:
        *_, stored = direct.read(topic)
    tombstones = {offset for offset, record in stored.items() if record.value is None}

    running, selective = viewing(view(contains="oak"), registry=registry), Counter()
    kinds = ["contains", "regex", "jsonpath", "script", "where"]
    for kind in kinds * 8:
        chosen, rule = some_filter(rng, kind), rng.choice(["match", "pass", "hide"])
        read = sluice.run("read", topic, "--config", running.file, "--stats", *flags_of(chosen))
        assert read.stats["scanned"] == len(records), (chosen, read)
        matches = set(read.offsets) - tombstones
        selective[kind] += 0 < len(matches) < len(stored) - len(tombstones)

        if rule == "pass":
            matches |= tombstones
        elif rule == "match" and not re.search(r"\bvalue(Text)?\b", chosen.get("script", "")):
            matches = set(read.offsets)
        entry = view(**chosen, tombstones=rule)
        assert change(running, entry | {"undecodable": "text"}), running.log
        for start in (0, rng.randrange(len(records))):
            shown = {n: stored[n] for n in matches if n >= start}
            assert running.client.read(topic, start) == (0, len(records), shown), chosen

        # By default it stops at the first record that only seems not to match.
        assert change(running, entry)
        error, reached, found = running.client.read(topic, start)
        assert found == {n: record for n, record in shown.items() if n < reached}, chosen
        if reached < len(records):
            assert (error, reached in shown) == (CORRUPT_MESSAGE, False), chosen
            assert read.stats["fallbacks"] or read.stats["warnings"], chosen
    assert min(selective[kind] for kind in kinds) >= 3, selective


def test_a_topic_is_read_with_its_configured_serdes(viewing, kafka):
    topic = kafka.topic(*[Record(n.to_bytes(4), (9 - n).to_bytes(8)) for n in range(10)])
    serdes = [{"topics": [topic.name], "key": "int64", "value": "int32"}]
    running = viewing(view(where=["value > 2", "key > 3"]), serdes=serdes)
    assert running.client.offsets(topic) == [3, 4, 5]


# Whose records, and which


def test_other_topics_are_left_alone(viewing, kafka, woods):
    running = viewing(view(topics=["none", "wood-[a-c]*"], contains="oak"))
    assert running.client.offsets(kafka.topic("elm", "oak", name=unique("wood-b"))) == [1]
    assert running.client.offsets(woods) == [0, 1, 2, 3, 4]
    assert events(running) == {"kept": 1, "hidden": 1}


def test_a_view_binds_all_but_the_roles_that_it_exempts(viewing, woods):
    entry = view(contains="oak", exempt=["trusted"])
    assert viewing(entry).client.offsets(woods) == [0, 2]
    running = viewing(entry, default_roles=["support"])
    assert running.client.offsets(woods) == [0, 2]
    for roles, shown in ((["support", "trusted"], [0, 1, 2, 3, 4]), (["support"], [0, 2])):
        running.listener["default_roles"] = roles
        assert running.reload()
        assert running.client.offsets(woods) == shown


def test_a_principal_gets_the_view_of_its_own_roles(viewing, secure_kafka):
    topic = secure_kafka.topic("oak", "elm")
    running = viewing(
        view(contains="oak", exempt="trusted"),
        view(contains="elm", exempt="support"),
        brokers=secure_kafka.listener("SASL_PLAINTEXT"),
        principals={USER: ["support"]},
        default_roles=["trusted"],
    )
    client = running.client
    assert client.call("SaslHandshake", 1, mechanism="PLAIN")["error_code"] == 0
    login = f"\0{USER}\0{PASSWORD}".encode()
    assert client.call("SaslAuthenticate", 2, auth_bytes=login)["error_code"] == 0
    assert client.offsets(topic) == [0]
    running.listener["principals"] = {"another": ["support"]}
    assert running.reload()
    assert client.offsets(topic) == [1]


def test_a_tombstone_has_to_match_unless_the_view_says_otherwise(viewing, kafka):
    topic = kafka.topic("oak", Record(None, "oak"), "", Record(None, "elm"))
    running = viewing(view(contains="oak"))
    for settings, shown in [
        ({"contains": "oak"}, [0]),
        ({"contains": "oak", "anywhere": True}, [0, 1]),
        ({"where": "key = elm"}, [3]),
        ({"script": 'return key == "elm"', "tombstones": "match"}, [3]),
        ({"script": "return value.length > 0"}, [0]),
        ({"contains": "oak", "tombstones": "pass"}, [0, 1, 3]),
        ({"script": "return value.length > 0", "tombstones": "pass"}, [0, 1, 3]),
        ({"contains": "oak", "anywhere": True, "tombstones": "hide"}, [0]),
        ({"tombstones": "hide"}, [0, 2]),
    ]:
        assert change(running, view(**settings))
        assert running.client.outcome(topic) == (0, 4, shown), settings


def test_a_record_has_to_pass_every_view(viewing, woods):
    running = viewing(view(contains="oak"), view(name="bark", regex="bark$"))
    assert running.client.outcome(woods) == (0, 5, [2])
    assert events(running, "bark") == {"kept": 2, "hidden": 3}
    assert events(running) == {"kept": 1, "hidden": 1}
    assert change(running, view(contains="fir"), view(name="bark", regex="bark$"))
    assert running.client.outcome(woods) == (0, 5, [])


def test_observing_counts_and_changes_nothing(viewing, kafka):
    topic = kafka.topic().produce_batch('{"a":[1]}', "{}", '{"a":[]}', compression_type="zstd")
    topic.produce('{"a":[]}', None)
    script = "return value.a.length > 0"
    running = viewing(view(script=script, mode="observe", tombstones="pass"))
    with Client(kafka.address) as direct:
        stored = direct.answer(topic)

    def counts_of_a_prompt_fetch():
        """A slower one counts only a part. To start the script's worker takes some of the time."""
        running.client.answer(topic, 3)
        before, began = Counter(events(running)), time.monotonic()
        assert running.client.answer(topic) == stored
        return time.monotonic() - began < JUDGING_SECONDS and Counter(events(running)) - before

    counts = wait_until(counts_of_a_prompt_fetch, "a fetch to be counted in time")
    assert counts == {"kept": 2, "would_hide": 2, "failed": 1}

    observed = Counter(events(running))
    assert change(running, view(script=script, mode="enforce", tombstones="pass"))
    assert running.client.offsets(topic, 2) == [4]
    assert events(running) == observed + Counter(kept=1, hidden=2)


def test_a_share_fetch_is_refused_unless_the_view_observes(viewing, kafka, woods):
    running = viewing(view(contains="oak"))
    (described,) = running.client.call("Metadata", 12, topics=[{"name": woods.name}])["topics"]
    asked = {"group_id": unique("g"), "member_id": "A" * 21 + "Q", "max_records": 10}
    asked["topics"] = [{"topic_id": described["topic_id"], "partitions": [{}]}]

    def errors(version):
        with Client(running.address) as client:
            answer = client.call("ShareFetch", version, **asked)
        return [each["error_code"] for topic in answer["responses"] for each in topic["partitions"]]

    for version in wire.versions("ShareFetch"):
        assert errors(version) == [TOPIC_AUTHORIZATION_FAILED]
    assert f"refused a share group the topic {woods}" in running.log
    assert change(running, view(contains="oak", mode="observe"))
    assert TOPIC_AUTHORIZATION_FAILED not in errors(1)


# With masks


@pytest.mark.parametrize("mask_at", [None, 0, 1, 2])
def test_a_view_sees_only_masked_records(viewing, kafka, mask_at):
    topic = kafka.topic('{"pin":"4711"}', '{"id":4711,"pin":"1"}', '{"id":4711}')
    filters = [view(contains="4711"), view(script='return value.pin == "***"')]
    if mask_at is not None:
        filters.insert(mask_at, {"type": "mask"})
    *_, found = viewing(*filters, masks=[PIN_MASK]).client.read(topic)
    assert {n: record.value for n, record in found.items()} == {1: b'{"id":4711,"pin":"***"}'}


def test_a_view_sees_all_that_its_client_may(viewing, kafka):
    topic = kafka.topic('{"pin":"4711"}', '{"pin":"1"}')
    filters = [{"type": "mask"}, view(contains="4711")]
    running = viewing(*filters, masks=[PIN_MASK], default_roles=["trusted"])
    assert running.client.offsets(topic) == [0]


@pytest.fixture
def unstarted(proxy, dead_address):
    """`unstarted(*filters, **sections)` is the file of a proxy that has them."""

    def write(*filters, masked=True, **sections):
        listener = {"filters": list(filters), "masks": masked}
        return proxy(dead_address, start=False, listener=listener, roles=ROLES, **sections).file

    return write


@pytest.mark.parametrize(
    "settings",
    [
        {"jsonpath": "$[?(@.pin == '1')]"},
        {"where": "$.pin.digits > 3"},
        {"where": "key = 1"},
        {"where": "header:token exists"},
        {"where": "$.pin = 1", "mode": "observe"},
        {"where": "$.pin = 1", "topics": ["*-eu"]},
        {"where": "$.pin = 1", "topics": ["other", "[a-d]ard?"]},
    ],
    ids=str,
)
def test_a_view_of_a_masked_field_is_refused(sluice, unstarted, settings):
    masks = [PIN_MASK | {"topics": ["cards*"], "key": True, "headers": ["token"]}]
    file = unstarted(view(**settings), masks=masks)
    assert 'which the mask "pii" hides' in sluice.run("proxy", "--config", file).error


def test_a_view_is_not_refused_for_a_mask_that_it_never_meets(sluice, unstarted):
    masks = [PIN_MASK | {"topics": ["cards*"]}]
    for entry, masked in (
        (view(where="$.pin = 1"), False),
        (view(where="$.id = 1"), True),
        (view(where="$.pin = 1", topics=["card", "orders*", "[!c]*"]), True),
    ):
        file = unstarted(entry, masked=masked, masks=masks)
        checked = sluice.run("config", "check", "--offline", file)
        assert checked.status == 0, checked


# Settings


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"type": "view", "contains": "a"}, "needs topics"),
        (view(contains="a", topics=[]), "topics is an empty list"),
        (view(contains="a", topics=[""]), "topics has no value"),
        (view(), "a view needs contains, regex, jsonpath, script or where"),
        (view(contians="a"), "did you mean contains?"),
        (view(contains=""), "contains has no value"),
        (view(contains=None), "contains has no value"),
        (view(regex=["a-z"]), "regex must be one value"),
        (view(contains="a", regex="b"), "regex is one too many"),
        (view(regex="(canary"), "parenthesis"),
        (view(jsonpath="$.canary()"), "function"),
        (view(script="return canary +"), "the script does not compile"),
        (view(script="canary == 1"), "return"),
        (view(where=[]), "where is an empty list"),
        (view(where=["key exists", "$.a > canary"]), "condition 2"),
        (view(where=[{"$.a": 1}]), "where must be one value"),
        (view(where=["key exists"] * 65), "at most 64 conditions"),
        (view(jsonpath="$.a", anywhere=True), "anywhere needs a Contains or Regex"),
        (view(where="key exists", anywhere=True), "anywhere needs a Contains or Regex"),
        (view(contains="a", anywhere="keys"), "anywhere must be false or true"),
        (view(contains="a", roles=["support"]), "remove it, and list under exempt"),
        (view(contains="a", exempt=["suport"]), "exempt names suport, which is not a role"),
        (view(contains="a", exempt=[]), "exempt is an empty list"),
        (view(contains="a", exempt=None), "exempt has no value"),
        (view(contains="a", tombstones="drop"), "tombstones must be match, pass or hide"),
        (view(contains="a", undecodable="hide"), "undecodable must be fail or text"),
        (view(contains="a", mode="audit"), "mode must be enforce or observe"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_setting_is_refused(sluice, unstarted, entry, cause):
    file = unstarted(entry)
    error = sluice.run("config", "check", "--offline", file).error
    assert cause in error
    assert f"{file}, line " in error
    assert "canary" not in error


def test_a_reload_changes_an_open_connection_and_a_bad_file_does_not(viewing, woods):
    running = viewing(
        view(contains="oak"), {"type": "mask"}, masks=[PIN_MASK | {"topics": ["cards"]}]
    )
    assert running.client.offsets(woods) == [0, 2]
    assert change(running, view(regex="bark"), {"type": "mask"})
    assert running.client.offsets(woods) == [2, 3]
    for bad, cause in [
        (view(regex="(elm"), "parenthesis"),
        (view(script="return ("), "does not compile"),
        (view(where="$.pin = 1"), 'the mask "pii"'),
    ]:
        assert not change(running, bad, {"type": "mask"})
        running.wait_for_log(f"kept the old .*{cause}")
        assert running.client.offsets(woods) == [2, 3]


def test_a_view_that_a_reload_adds_is_not_escaped_by_an_open_connection(viewing, woods):
    running = viewing({"type": "log"})
    assert running.client.offsets(woods) == [0, 1, 2, 3, 4]
    assert change(running, {"type": "log"}, view(contains="oak"))
    assert running.client.is_closed()
    with Client(running.address) as again:
        assert again.offsets(woods) == [0, 2]
