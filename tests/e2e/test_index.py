"""`sluice index`, and the reads that use it."""

import json
import random
import stat

import pytest

from harness import Record, wait_until
from harness.registry import avro_record, framed
from harness.segments import varint
from localregistry import Reference

T0 = 1_760_000_000_000
COUNT = 12_000


def order(number):
    value = {"id": f"ord-{number:06d}", "n": number, "note": "leave it at the door " * 8}
    headers = [("trace", f"t{number:x}")]
    return Record(json.dumps(value), f"k{number}", number % 2, T0 + number, headers)


@pytest.fixture(scope="module")
def orders(kafka):
    topic = kafka.topic(partitions=2)
    topic.produce(*map(order, range(COUNT)), batch_num_messages=200)
    return topic


@pytest.fixture
def index(sluice, kafka):
    def run(*args, status=0):
        result = sluice.run("index", "-b", kafka.address, *args)
        assert result.status == status, result
        return result

    return run


@pytest.fixture
def cache(tmp_path):
    return tmp_path / ".cache" / "sluice" / "index"


@pytest.fixture
def both_ways(read_once):
    """The read with the index, once that has given what the scan does."""

    def run(*args):
        indexed, scanned = read_once(*args), read_once(*args, "--no-index")
        assert (sorted(indexed.lines), indexed.ending) == (sorted(scanned.lines), scanned.ending)
        assert scanned.stats["skipped"] == 0
        return indexed

    return run


def test_an_id_is_found_in_a_small_part_of_the_topic(index, both_ways, read_once, orders, cache):
    assert f"covers {COUNT:,} of {COUNT:,} offsets" in index(orders).stderr
    assert "nothing new" in index(orders).stderr
    for flags in (
        ["--where", "$.id = ORD-007001"],
        ["--where", "$.n = 7001.0"],
        ["--where", "header:trace = t1b59"],
        ["--jsonpath", "$[?(@.id == 'ord-007001')]"],
        ["--key", "k7001"],
        ["--key", "k7001", "--latest"],
        ["-w", "ord-007001"],
        ["--contains", "ord-007001", "-w", "--newest"],
        ["--word", "t1b59", "--anywhere"],
        ["--from", T0 + 7001, "--to", T0 + 7001],
    ):
        result = both_ways(orders, *flags)
        assert [value["n"] for value in result.values] == [7001], flags
        assert result.stats["scanned"] < COUNT / 3, flags

    found = read_once(orders, "-w", "ord-007001", "--max-scan", COUNT // 3)
    assert (found.ending, found.stats["scanned"] + found.stats["skipped"]) == ((0, "end"), COUNT)
    missing = read_once(orders, "-w", "ord-999999", stats=False)
    assert (missing.status, "the index skipped" in missing.stderr) == (1, True)
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o77 == 0 for path in [cache, *cache.rglob("*")])


def test_what_the_index_cannot_serve_is_scanned(index, read_once, orders):
    assert "wordHint" not in read_once(orders, "--contains", "007001").stats
    index(orders)
    part_of_a_word = read_once(orders, "--contains", "07001")
    assert (len(part_of_a_word.records), part_of_a_word.stats["wordHint"]) == (1, True)
    for flags in (["--regex", "007001"], ["-w", "007001", "--isolation", "uncommitted"]):
        assert read_once(orders, *flags).stats["scanned"] == COUNT
    other = read_once(orders, "-w", "007001", "--fetcher", "librdkafka")
    assert (len(other.records), other.stats["skipped"]) == (1, 0)
    assert "direct fetcher" in other.stats["indexNote"]
    assert (
        "other serdes" in read_once(orders, "-w", "7B", "--value-serde", "hex").stats["indexNote"]
    )


@pytest.mark.parametrize(
    ("word", "offsets"),
    [("oak", [0, 1, 4]), ("ord-7", [5]), ("ØY", [7]), ("-7", [6]), ("a a", [8])],
)
def test_a_word_is_bounded_as_in_grep(read_once, kafka, word, offsets):
    values = ["Oak", "an oak.", "oaks oak_", "éoak oak\u0301", r'"a\noak"', "ord-7 ord-77", "x -7"]
    topic = kafka.topic(*values, "høy øy", "aa a a")
    assert read_once(topic, f"--word={word}").offsets == offsets


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("read t -w", "give the word"),
        ("read t --regex a -w", "needs a Contains filter"),
        ("read --contains a -w t", "took the argument after it"),
        ("index --follow", "name a topic"),
        ("index --drop", "--drop needs a topic"),
        ("index t --field orderId", "has $. before it"),
        ("index t --data-dir data", "only lists and drops"),
        ("index --data-dir nowhere", "not a folder"),
    ],
)
def test_a_mistake_is_named(sluice, line, said):
    assert said in sluice.run(*line.split()).error


def test_one_field_is_smaller_and_serves_only_that_field(index, both_ways, orders, cache):
    index(orders, "--field", "$['id']")
    assert both_ways(orders, "--where", "$.id = ord-000005").stats["skipped"] > COUNT / 2
    assert both_ways(orders, "--where", "$.n = 5").stats["skipped"] == 0
    assert "it has only $.id" in both_ways(orders, "-w", "ord-000005").stats["indexNote"]
    assert "no record has $.di" in index(orders, "--field", "$.di").stderr
    index(orders, "--drop", "--field", "$.di")
    index(orders)
    listed = {each["fields"]: each for each in index().records}
    assert {(each["offsets"], each["coverage"]) for each in listed.values()} == {(COUNT, 100)}
    assert listed["$.id"]["bytes"] < listed["all"]["bytes"] / 2
    assert "COVERAGE" in index("--output", "table").stdout
    assert index(orders, "--drop").stderr.count("dropped") == 2
    assert (index().records, list(cache.iterdir())) == ([], [])


def test_it_follows_a_real_log_through_its_changes(index, both_ways, read_once, kafka):
    dice = random.Random(1)
    config = {"cleanup.policy": "compact,delete", "min.cleanable.dirty.ratio": "0"}
    topic = kafka.topic(config=config | {"retention.ms": "-1"})

    def some(count, time=None):
        values = ({"id": f"v{dice.randrange(3000)}", "pad": "x" * 900} for _ in range(count))
        return [Record(json.dumps(each), f"k{dice.randrange(1500)}", 0, time) for each in values]

    def compact():
        # A record that is over a week newer starts a segment, and the cleaner takes the old one.
        topic.produce(Record("{}", "new"))
        left = [str(len({record.key for record in old}) + 1)]
        wait_until(lambda: read_once(topic, "--count").lines == left, "compaction")

    def make_again():
        topic.delete()
        topic.create()
        topic.produce(*some(2000))

    old = some(2500, T0)
    topic.produce(*old)
    skipped = 0
    for change in (
        compact,
        lambda: topic.transact(*some(900), commit=False),
        lambda: topic.transact(*some(900)),
        lambda: topic.delete_before(1000),
        make_again,
    ):
        index(topic)
        change()
        for _ in range(4):
            path = f"$[?(@.id in {[f'v{dice.randrange(3000)}' for _ in range(2)]})]"
            skipped += both_ways(topic, "--jsonpath", path).stats["skipped"]
    assert skipped > 10_000


def test_what_retention_took_from_a_cursor_is_reported(index, both_ways, read_once, kafka):
    topic = kafka.topic("a", "b", "c", "d")
    cursor = read_once(topic, "--limit", 1).stats["cursor"]
    index(topic)
    topic.delete_before(3)
    result = both_ways(topic, "-w", "absent", "--cursor", cursor)
    assert (result.ending, result.stats["skipped"]) == ((2, "end"), 1)
    assert "retention" in result.stats["warnings"][0]


def test_a_misspelt_field_is_named_among_odd_records_too(index, kafka):
    topic = kafka.topic('{"id":1}', "plain text", '{"id":')
    assert "no record has $.di" in index(topic, "--field", "$.di").stderr


def test_a_topic_that_was_made_again_is_said_once(index, read_once, kafka):
    topic = kafka.topic("old")
    index(topic)
    topic.delete()
    topic.create()
    topic.produce("new")
    result = read_once(topic, "-w", "new")
    assert (result.values, "made again" in result.stats["indexNote"]) == (["new"], True)
    assert "indexNote" not in read_once(topic, "-w", "new").stats


def test_a_log_that_lost_its_end_is_not_taken_for_the_one_indexed(sluice, new_kafka):
    topic = new_kafka.topic("kept")
    node, brokers = new_kafka.nodes[1], ["-b", new_kafka.address]
    segment = topic.folder() / f"{0:020}.log"
    kept = segment.stat().st_size
    topic.produce("lost")
    assert sluice.run("index", topic, *brokers).status == 0
    node.kill()
    with segment.open("r+b") as file:
        file.truncate(kept)
    node.start()
    new_kafka.forget_producers()
    topic.produce("since")
    result = sluice.run("read", topic, *brokers, "-w", "since", "--stats")
    assert (result.offsets, "truncated" in result.stats["indexNote"]) == ([1], True)
    assert sluice.run("index", topic, *brokers).status == 0
    assert sluice.run("read", topic, *brokers, "-w", "lost", "--stats").stats["skipped"] == 2


def test_avro_is_bound_to_what_its_schemas_say(index, both_ways, kafka, registry):
    topic = kafka.topic()
    stamp = {"type": "long", "logicalType": "timestamp-millis"}
    key_id = registry.register(f"{topic}-key", avro_record("Key", at=stamp))

    def colours(*symbols):
        return avro_record("Paint", colour={"type": "enum", "name": "Colour", "symbols": symbols})

    value_id = registry.register(f"{topic}-value", colours("RED", "TEAL"))
    values = (framed(value_id, varint(int(n == 7000))) for n in range(COUNT))
    topic.produce(
        *(Record(value, framed(key_id, varint(T0 + n))) for n, value in enumerate(values))
    )
    flags = [topic, "--registry", registry.url]
    index(*flags)
    for search in (["--where", "$.colour = teal"], ["--key", json.dumps({"at": T0 + 7000})]):
        result = both_ways(*flags, *search)
        assert (result.offsets, result.stats["skipped"] > COUNT / 2) == ([7000], True)

    assert both_ways(*flags, "-w", "colour").stats["matched"] == COUNT

    registry.store.schemas.pop()
    assert registry.register("other", colours("RED", "PLUM")) == value_id
    result = both_ways(*flags, "--where", "$.colour = plum")
    assert (result.offsets, "has changed" in result.stats["indexNote"]) == ([7000], True)

    index(*flags)
    registry.store = type(registry.store)()
    for side in ("key", "value"):
        assert registry.register(f"{topic}-{side}", avro_record("Key", at=stamp)) == key_id
    assert "no longer has schema" in index(*flags).stderr

    assert "takes --registry" in index(topic).stderr
    assert both_ways(topic, "-w", "plum").ending == (2, "end")


def test_a_referenced_schema_that_changed_is_noticed(index, both_ways, kafka, registry):
    def register(*symbols):
        registry.register("colour", json.dumps({"type": "enum", "name": "C", "symbols": symbols}))
        return registry.register("p", avro_record("P", c="C"), "AVRO", [Reference("C", "colour")])

    schema_id = register("RED")
    flags = [kafka.topic(framed(schema_id, varint(0))), "--registry", registry.url]
    index(*flags)
    registry.store = type(registry.store)()
    assert register("PLUM") == schema_id
    result = both_ways(*flags, "--where", "$.c = PLUM")
    assert (result.offsets, "has changed" in result.stats["indexNote"]) == ([0], True)


def test_damage_is_said_once_and_mended(index, both_ways, orders, cache):
    index(orders)
    for file in cache.rglob("0-*.spans"):
        file.write_bytes(file.read_bytes()[:-9])
    assert [each["coverage"] for each in index().records] == [50]
    result = both_ways(orders, "-w", "ord-000004")
    assert (len(result.records), len(result.stats["warnings"])) == (1, 1)
    assert "damaged" in result.stats["indexNote"]
    assert both_ways(orders, "-w", "ord-000004").stats["warnings"] == []
    assert f"indexed {COUNT // 2:,} records" in index(orders).stderr


def test_a_cache_that_cannot_be_written_fails_the_build_alone(index, read_once, orders, tmp_path):
    (tmp_path / ".cache").write_text("a file")
    assert "cannot write the index" in index(orders, status=2).stderr
    assert read_once(orders, "-w", "ord-000004").ending == (0, "end")


def test_a_killed_build_goes_on_and_two_do_no_harm(sluice, hurried, index, kafka, orders, cache):
    slow = sluice.start("index", orders, "-b", kafka.address, "--max-rate", "2MB")
    wait_until(lambda: list(cache.rglob("*.spans")), "a first file")
    second = sluice.start("index", orders, "-b", kafka.address)
    wait_until(lambda: "waiting for another build" in second.stderr, "the second build")
    slow.process.kill()
    result = second.finish()
    assert (result.status, f"covers {COUNT:,} of" in result.stderr) == (0, True)
    assert f"indexed {COUNT:,}" not in result.stderr


def test_follow_keeps_it_current(sluice, hurried, index, read_once, kafka):
    topic = kafka.topic("first")
    following = sluice.start("index", topic, "-b", kafka.address, "--follow")
    wait_until(lambda: "covers 1 of 1" in following.stderr, "the first round")
    topic.produce("second", "third")
    wait_until(lambda: index().records[0]["offsets"] == 3, "the new records")
    assert read_once(topic, "-w", "third").offsets == [2]
    assert following.interrupt().status == 0
