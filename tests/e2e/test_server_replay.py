"""Replaying chosen records through a server."""

import json
import random

from harness import Record, unique
from harness.producing import stored, values
from harness.registry import avro_record, framed

T0 = 1_760_000_000_119
CANARY = "canary-8c41b2"


def replay(api, source, target, *places, **members):
    """A place is an offset in partition 0, or (partition, offset)."""
    pairs = [place if isinstance(place, tuple) else (0, place) for place in places]
    records = [{"partition": partition, "offset": offset} for partition, offset in pairs]
    body = {"topic": str(source), "to": str(target), "records": records}
    return api.post("/clusters/main/replays", body | members)


def test_records_arrive_byte_for_byte_in_their_stored_order(serve, kafka):
    records = [
        Record(b"\xff\x00\xc3(", b"", 1, T0, [("a", b"\xfe"), ("a", None), ("", b"")]),
        Record(None, b"\x00\x00\x00\x00\x07x", 1, T0 + 1),
        Record(b"not chosen", None, 1, T0),
        Record(b"", None, 1, T0 + 2),
        Record(CANARY.encode(), b"k", 0, T0 + 3),
    ]
    server, source = serve(), kafka.topic(*records, partitions=2)
    target, fresh = kafka.topic(partitions=2), kafka.topic(config={"retention.ms": 3_600_000})
    places = [(1, 3), (0, 0), (1, 0), (1, 1)]
    done = replay(server.anonymous, source, target, *places, keepPartitions=True).ok
    assert done == {"taken": 4, "sent": 4, "inDoubt": 0, "warnings": []}
    assert stored(target) == [records[n] for n in (4, 0, 1, 3)]

    started, ended = server.audit(action="replay")
    assert (started["outcome"], started["topics"]) == ("started", [source.name, target.name])
    assert (ended["outcome"], ended["began"]) == ("done", started["id"])
    assert {"to": target.name, "matched": 4, "sent": 4}.items() <= ended["details"].items()
    assert server.metric("sluice_records_produced_total", cluster="main") == 4
    assert CANARY not in json.dumps(server.audit()) + server.log

    assert replay(server.anonymous, source, fresh, (1, 0), restamp=True).ok["warnings"] == []
    assert stored(fresh)[0].timestamp > T0
    refusal = replay(server.anonymous, source, fresh, (1, 0)).json
    assert (refusal["status"], refusal["code"], refusal["member"]) == (409, "expired", "records[0]")
    assert "; restamp stamps records afresh, and keepTimestamps sends" in refusal["detail"]
    assert replay(server.anonymous, source, fresh, (1, 0), keepTimestamps=True).ok["sent"] == 1


def test_events_count_the_records_and_end_with_the_outcome(serve, kafka):
    api, source, target = serve().anonymous, kafka.topic("oak", "elm"), kafka.topic()

    def events(*offsets):
        return replay(api, source, target, *offsets, events=True).events

    *progress, end = events(0, 1)
    assert progress
    assert all(
        each["type"] == "progress" and each["taken"] <= each["read"] <= 2 for each in progress
    )
    assert end == {"type": "end", "taken": 2, "sent": 2, "inDoubt": 0, "warnings": []}
    gone = events(0, 7)[-1]
    assert (gone["taken"], gone["error"]["member"]) == (0, "records[1]")
    assert values(target) == [b"oak", b"elm"]


def test_masked_output_is_not_produced_as_data(serve, kafka, sluice, tmp_path):
    source, target = kafka.topic('{"email":"zq"}'), kafka.topic()
    server = serve(masks=[{"name": "pii", "topics": [str(source)], "value": ["$.email"]}])
    file = tmp_path / "masked.jsonl"
    file.write_text(sluice.run("read", source, "--server", server.url).stdout)
    write = ("produce", target, "-b", kafka.address, file, "--input", "json")
    assert "line 1: this record was read under a mask" in sluice.run(*write).error
    assert sluice.run(*write, "--force").status == 0
    assert values(target) == [b'{"email":"***"}']


def test_records_are_held_against_the_targets_subject(serve, kafka, registry):
    target = kafka.topic()
    old, new = (
        registry.register(f"{target}-value", avro_record("Count", **{name: "int"}), "AVRO")
        for name in "ab"
    )
    other = registry.register("other-value", avro_record("Other", c="int"), "AVRO")
    source = kafka.topic(*(framed(each, b"\x02") for each in (old, new, other)), '{"b":1}', None)
    api = serve(cluster={"registry": {"url": registry.url}}).anonymous
    for offset, cause in [(2, f"id {other}, is no version of subject"), (3, "has no schema id")]:
        for dry in (True, False):
            refusal = replay(api, source, target, 0, offset, dryRun=dry).json
            assert (refusal["code"], refusal["member"]) == ("mismatch", "records[1]")
            assert cause in refusal["detail"]
    assert stored(target) == []
    assert replay(api, source, target, 0, 1, 4).ok["sent"] == 3
    assert replay(api, source, target, 2, 3, force=True).ok["sent"] == 2


def test_scattered_records_are_not_a_scan(serve, kafka):
    server, source = serve(), kafka.topic(partitions=2)
    source.produce(*(Record(f"{p}/{n}", None, p) for n in range(50_000) for p in (0, 1)))
    dice = random.Random(5)
    everywhere = [(p, n) for p in (0, 1) for n in range(50_000)]
    sparse = [(0, 49_999), (0, 0), (0, 20_000), (0, 20_003), (1, 7), (1, 30_000)]
    for places in (dice.sample(everywhere, 10_000), dice.sample(everywhere, 80), sparse):
        target = kafka.topic()
        assert replay(server.anonymous, source, target, *places).ok["sent"] == len(places)
        by_partition = sorted(values(target), key=lambda value: value[0])
        assert by_partition == [b"%d/%d" % place for place in sorted(places)]
    trail = server.audit(action="replay")
    assert len(trail) == 6
    assert trail[-1]["details"]["scanned"] == len(sparse) + 2, (
        "only the two between close ones are added"
    )


def test_nothing_is_sent_unless_all_can_be(serve, kafka):
    server = serve(server={"limits": {"max_upload": "1MiB"}})
    source, target = kafka.topic("deleted", "kept"), kafka.topic(config={"max.message.bytes": 999})
    source.transact("aborted", commit=False)
    for value in ("x" * 600_000, "y" * 600_000):
        source.produce(value)
    source.delete_before(1)
    for places, status, member in [
        ([1, 0], 404, "records[1]"),
        ([2, 1], 404, "records[0]"),
        ([1, 3], 404, "records[1]"),
        ([1, 2**63 - 1], 404, "records[1]"),
        ([1, (5, 0)], 404, None),
        ([1, 4], 422, "records[1]"),
        ([4, 5], 413, None),
        ([1, 1], 400, "records[1]"),
        ([-1], 400, "records[0].offset"),
        ([], 400, "records"),
        (range(10_001), 400, "records"),
    ]:
        answer = replay(server.anonymous, source, target, *places)
        assert (answer.status, answer.json.get("member")) == (status, member), (places, answer)
    assert replay(server.anonymous, "t*", target, 1).json["member"] == "topic"
    missing = unique("missing")
    assert replay(server.anonymous, source, missing, 1).json["member"] == "to"
    assert missing not in kafka.topic_names()
    assert stored(target) == []
    assert replay(server.anonymous, source, target, 2, isolation="uncommitted").ok["sent"] == 1
    assert values(target) == [b"aborted"]


def test_permissions_and_masks(serve, kafka):
    value = json.dumps({"pin": CANARY})
    plain, masked = kafka.topic(value), kafka.topic(value)
    target, also_masked, trail = kafka.topic(), kafka.topic(), kafka.topic()
    server = serve(
        start=False,
        masks=[{"name": "pins", "topics": [masked.name, also_masked.name], "value": ["$.pin"]}],
        roles={"far": [{"allow": ["messages.write"], "cluster": "far"}]},
        server={"audit": {"cluster": "main", "topic": trail.name}},
    )
    server.config["clusters"]["far"] = {"bootstrap": kafka.address}
    server.save()
    read, write = "messages.read", "messages.write"
    reader, writer, both = server.user(read), server.user(write), server.user(read, write)
    trusted, far = server.user(read, write, "messages.read.unmasked"), server.user(read, "far")
    server.start()
    for api, source, to, members, code, member in [
        (reader, plain, target, {}, "forbidden", "to"),
        (writer, plain, target, {}, "forbidden", "topic"),
        (both, masked, target, {}, "masked", None),
        (both, masked, also_masked, {}, "masked", None),
        (trusted, plain, trail, {}, "forbidden", "to"),
        (far, plain, target, {}, "forbidden", "to"),
        (far, plain, target, {"toCluster": "main"}, "forbidden", "toCluster"),
        (far, plain, target, {"toCluster": "nosuch"}, "forbidden", "toCluster"),
    ]:
        answer = replay(api, source, to, 0, **members)
        assert (*answer.problem, answer.json.get("member")) == (403, code, member)
    assert len(server.audit(action="replay", outcome="refused")) == 8
    assert stored(target) == []

    assert replay(far, plain, target, 0, toCluster="far").ok["sent"] == 1
    assert server.metric("sluice_records_produced_total", cluster="far") == 1
    assert [entry["topics"] for entry in server.audit(cluster="far")] == [[target.name]]
    assert replay(trusted, masked, also_masked, 0).ok["warnings"] == []
    refusal = replay(trusted, masked, target, 0)
    assert (*refusal.problem, refusal.json["member"]) == (409, "unmasks", "to")
    assert refusal.json["remedy"] == "allowUnmasked"
    (warning,) = replay(trusted, masked, target, 0, allowUnmasked=True).ok["warnings"]
    assert f'the mask "pins" does not cover topic {target}' in warning
    assert values(target) == [value.encode()] * 2
    assert server.audit(action="replay")[-1]["details"]["unmasked"]
