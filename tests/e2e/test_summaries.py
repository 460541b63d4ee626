"""--by, --stat and --top, case by case. test_summaries_duckdb.py draws them at random."""

import gzip
import json
from decimal import Decimal

import pytest

from harness import Record
from harness.registry import avro_record, framed
from harness.segments import damage

# The start of a minute.
T0 = 1_760_000_040_000


def stats(*names):
    return [word for name in names for word in ("--stat", name)]


def counts(result):
    """Each group as its values and then its count."""
    return [(*by, count) for by, count, _ in result.groups]


@pytest.fixture(scope="module")
def orders(kafka):
    def order(city, retries, key, partition, seconds, *hops):
        value = json.dumps({"city": city, "retries": retries})
        return Record(value, key, partition, T0 + seconds * 1000, [("hop", hop) for hop in hops])

    return kafka.topic(
        order("Oslo", 1, '{"id":1}', 0, 0, "a"),
        order("Bergen", 2, '{"id":2}', 0, 185, "a", "b", "a"),
        order("Oslo", 4, '{"id":1}', 0, 181),
        order("Oslo", 8, None, 1, 239, "b"),
        order("Alta", 16, '{"id":3}', 1, 60, "a"),
        Record(None, '{"id":1}', 1, T0 + 119_999),
        partitions=2,
    )


def test_a_group_is_a_json_line(read, orders):
    flags = ["--where", "$.retries > 1", "--by", "$.city", "--stat", "sum:$.retries", "--top", 2]
    result = read(orders, *flags)
    assert result.lines == [
        '{"by":["Oslo"],"count":2,"stats":{"sum:$.retries":12}}',
        '{"by":["Alta"],"count":1,"stats":{"sum:$.retries":16}}',
    ]
    assert (result.stats["matched"], result.stats["groups"], result.ending) == (4, 3, (0, "end"))


TARGETS = {
    "$.city": {"Oslo": 3, "Alta": 1, "Bergen": 1, None: 1},
    "value:$.city": {"Oslo": 3, "Alta": 1, "Bergen": 1, None: 1},
    "key:$.id": {1: 3, 2: 1, 3: 1, None: 1},
    "header:hop": {"a": 3, "b": 2, None: 2},
    "header:HOP": {None: 6},
    "partition": {0: 3, 1: 3},
    "offset": {0: 2, 1: 2, 2: 2},
    "timestamp": {T0 + ms: 1 for ms in (0, 60_000, 119_999, 181_000, 185_000, 239_000)},
    "schema": {None: 6},
}


@pytest.mark.parametrize("target", TARGETS)
def test_each_kind_of_target(read_once, orders, target):
    assert dict(counts(read_once(orders, "--by", target))) == TARGETS[target]


def test_by_topic_and_whole_keys_and_values(read_once, kafka, orders):
    logs = kafka.topic(Record("oak", "k"), Record("oak", "k"), Record("elm", "k"))
    assert counts(read_once(orders, logs, "--by", "topic")) == [(orders.name, 6), (logs.name, 3)]
    both = read_once(logs, "--by", "key", "--by", "value")
    assert counts(both) == [("k", "oak", 2), ("k", "elm", 1)]


def test_by_schema(read_once, kafka, registry):
    old, new = (registry.register(name, avro_record(name, n="int"), "AVRO") for name in "AB")
    topic = kafka.topic(framed(old, b"\2"), framed(new, b"\4"), framed(new, b"\6"))
    result = read_once(topic, "--registry", registry.url, "--by", "schema", *stats("sum:$.n"))
    assert result.groups == [([new], 2, [5]), ([old], 1, [1])]


def test_time_buckets_come_in_time_order_and_top_picks_the_largest(read_once, orders):
    minutes = [(T0, 1), (T0 + 60_000, 2), (T0 + 180_000, 3)]
    assert counts(read_once(orders, "--by", "time:1m")) == minutes
    assert counts(read_once(orders, "--by", "time:1m", "--top", 2)) == minutes[1:]


def test_a_stat_alone_makes_one_group_of_all_matches(read_once, orders):
    functions = ["sum", "min", "max", "avg", "distinct", "p50", "p95", "p99"]
    flags = stats(*(f"{name}:$.retries" for name in functions))
    assert read_once(orders, *flags).groups == [([], 6, [31, 1, 16, Decimal("6.2"), 5, 4, 16, 16])]
    nothing = read_once(orders, *flags, "--where", "$.city = Paris")
    assert (nothing.stdout, nothing.ending) == ("", (1, "end"))


def test_decimals_and_big_integers_are_exact(read_once, kafka):
    numbers = {
        "tenths": ["0.1"] * 10,
        "past a double": ["9007199254740993", "9007199254740992", '"2"'],
        "past 128 bits": [str(10**45), "1e-30"],
        "cancelling": ["1e40", "0.01", "-1e40", "0"],
    }
    values = (f'{{"kind":"{kind}","n":{n}}}' for kind, each in numbers.items() for n in each)
    flags = stats("sum:$.n", "min:$.n", "max:$.n", "distinct:$.n")
    result = read_once(kafka.topic(*values), "--by", "$.kind", *flags)
    assert {kind: its for (kind,), _, its in result.groups} == {
        "tenths": [1, Decimal("0.1"), Decimal("0.1"), 1],
        "past a double": [18014398509481987, 2, 9007199254740993, 3],
        "past 128 bits": [Decimal(f"{10**45}.{1:030}"), Decimal("1e-30"), 10**45, 2],
        "cancelling": [Decimal("0.01"), -(10**40), 10**40, 4],
    }


def test_equal_values_are_one_group_however_they_are_spelt(read_once, kafka):
    spellings = {
        "1": ["1", "1.0", "1e0", "10e-1"],
        '"é"': ['"é"', '"\\u00e9"'],
        '"É"': ['"É"'],
        '"1"': ['"1"'],
        "true": ["true"],
        "[1,2]": ["[1,2]", "[ 1, 2 ]"],
        "9007199254740993": ["9007199254740993"],
        "9007199254740992": ["9007199254740992"],
    }
    values = [f'{{"v":{text}}}' for each in spellings.values() for text in each]
    result = read_once(kafka.topic(*values, '{"v":null}', "{}", None), "--by", "$.v")
    shown = [
        (json.dumps(value, ensure_ascii=False, separators=",:"), n) for value, n in counts(result)
    ]
    assert dict(shown) == {text: len(each) for text, each in spellings.items()} | {"null": 3}


def test_a_record_counts_once_in_each_group_that_it_gives(read_once, kafka):
    topic = kafka.topic(
        '{"tags":["oak","elm","oak"],"sizes":[1,2,2]}',
        '{"tags":["oak"],"sizes":[2]}',
        '{"tags":["oak"],"sizes":[]}',
    )
    tags = read_once(topic, "--by", "$.tags[*]", *stats("sum:$.sizes[*]", "distinct:$.sizes[*]"))
    assert tags.groups == [(["oak"], 3, [7, 2]), (["elm"], 1, [5, 2])]
    assert tags.stats["matched"] == 3
    pairs = read_once(topic, "--by", "$.tags[*]", "--by", "$.sizes[*]")
    ones = {("oak", 1, 1), ("oak", None, 1), ("elm", 1, 1), ("elm", 2, 1)}
    assert set(counts(pairs)) == {("oak", 2, 2)} | ones


def test_a_record_with_too_many_groups_is_named_and_can_be_passed(read_once, kafka):
    topic = kafka.topic('{"a":[1],"b":[2]}', json.dumps({"a": [*range(101)], "b": [*range(100)]}))
    command = [topic, "--by", "$.a[*]", "--by", "$.b[*]"]
    failed = read_once(*command)
    assert (failed.stdout, failed.ending) == ("", (2, "error"))
    assert failed.stats["failedAt"] == {"topic": topic.name, "partition": 0, "offset": 1}
    assert counts(read_once(*command, "--pass", f"{topic}:0:1")) == [(1, 2, 1)]


def test_text_where_a_number_is_needed_is_counted_and_never_zero(read_once, kafka):
    mixed = [{"g": "mixed", "n": n} for n in (4, "6", "zq551", "", True, [1], None)]
    topic = kafka.topic(*map(json.dumps, [*mixed, {"g": "mixed"}, {"g": "text", "n": "zq551"}]))
    command = [topic, "--by", "$.g", *stats("min:$.n", "avg:$.n")]
    result = read_once(*command)
    assert result.groups == [(["mixed"], 8, [4, 5]), (["text"], 1, [None, None])]
    assert result.stats["notNumbers"] == [
        {"stat": "min:$.n", "count": 5},
        {"stat": "avg:$.n", "count": 5},
    ]
    closing = read_once(*command, stats=False).stderr
    assert "not numbers" in closing
    assert "zq551" not in closing


def test_a_value_that_cannot_be_looked_into_is_reported(read_once, kafka):
    topic = kafka.topic('{"city":"Oslo"}', gzip.compress(b'{"city":"Oslo"}'), b"\x01\x02\xff\xfe")
    result = read_once(topic, "--by", "$.city")
    assert counts(result) == [(None, 2), ("Oslo", 1)]
    reported = {each["format"]: each["count"] for each in result.stats["unsearched"]}
    assert reported == {"gzip": 1, "binary": 1}
    assert "could not be searched" in read_once(topic, "--by", "$.city", stats=False).stderr
    assert read_once(topic, "--by", "partition").stats["unsearched"] == []


def test_a_summary_that_met_a_ceiling_says_so_in_each_line(read, orders):
    command = [orders, "-p", 0, "--by", "$.city"]
    cut = read(*command, "--max-scan", 2)
    assert (counts(cut), cut.ending) == ([("Bergen", 1), ("Oslo", 1)], (3, "scan-ceiling"))
    assert [line["partial"] for line in cut.records] == [True, True]
    rest = read(*command, "--cursor", cut.stats["cursor"])
    assert (counts(rest), rest.ending) == ([("Oslo", 1)], (0, "end"))
    limited = read(*command, "--limit", 2)
    assert (counts(limited), limited.ending) == (counts(cut), (0, "limit"))
    assert not any("partial" in line for line in rest.records + limited.records)


def test_a_read_that_fails_gives_no_groups_and_no_cursor(read, kafka):
    topic = kafka.topic("good")
    topic.produce("rotten")
    damage(topic, b"rotten")
    result = read(topic, "--by", "value")
    assert (result.stdout, result.stats["cursor"], result.ending) == ("", None, (2, "error"))


def test_ctrl_c_gives_no_groups_and_no_cursor(read_once, kafka, relay):
    topic = kafka.topic().fill_segments(3, 10)
    relay.hold_fetches(after=1)
    running = read_once.at(relay.address).start(topic, "--by", "value")
    relay.wait_until_holding()
    cut = running.interrupt()
    assert (cut.stdout, cut.stats["cursor"], cut.ending) == ("", None, (130, "cancelled"))


REFUSALS = [
    (["--by", "key", "--by", "$.zq551["], "target 2: the JSONPath"),
    (["--by", "zq551"], "target 1: expected a path"),
    (["--by", "time:0s"], "target 1: give time a length"),
    (["--by", "key"] * 9, "8"),
    (["--stat", "zq551:$.n"], "stat 1: expected sum"),
    (["--stat", "sum"], "a colon and a target"),
    (["--top", 3], "top"),
    (["--by", "key", "--top", 0], "top"),
    (["--by", "key", "--follow"], "follow"),
    (["--by", "key", "--sort", "time"], "its own order"),
    (["--by", "key", "--group", "g"], "group"),
    (["--by", "key", "--count"], "count"),
]


@pytest.mark.parametrize(("flags", "cause"), REFUSALS, ids=str)
def test_nonsense_is_refused_by_its_cause(read_once, orders, flags, cause):
    result = read_once(orders, *flags, stats=False)
    assert cause in result.error
    assert "zq551" not in result.error
    assert result.stdout == ""


TRACES, TOP_TEN = 60_000, ["--by", "key", "--top", 10, *stats("sum:value", "p50:value")]


def trace(number):
    return f"{number * 7919 % TRACES:0100}"


@pytest.fixture(scope="module")
def traces(kafka):
    """Each key once with the value 1, and ten of them again, far apart, with the value 3."""
    records = []
    for number in range(TRACES):
        records.append(Record("1", trace(number)))
        lap, place = divmod(number, TRACES // 10)
        if lap <= place < 10:
            records.append(Record("3", trace(place * 1000)))
    topic = kafka.topic()
    topic.produce(*records, batch_size=100_000)
    yield topic
    topic.delete()


def small_server(serve, folder):
    server = serve(start=False, server={"limits": {"memory": "4MiB"}})
    return server.start(env={"TMPDIR": str(folder)}).anonymous


def test_a_read_that_spills_gives_the_same_answer(read_once, serve, traces, tmp_path):
    (folder := tmp_path / "spill").mkdir()
    small = small_server(serve, folder)
    expected = [([trace(n * 1000)], n + 2, [3 * n + 4, 3 if n else 1]) for n in range(9, -1, -1)]
    for result in read_once(traces, *TOP_TEN), small.run("read", traces, *TOP_TEN, "--stats"):
        assert (result.groups, result.stats["groups"]) == (expected, TRACES)
    distinct = small.run("read", traces, *stats("distinct:key"))
    assert distinct.groups == [([], TRACES + 55, [TRACES])]
    assert small.run("read", traces, "--latest", "--count").lines == [str(TRACES)]
    assert list(folder.iterdir()) == []


def test_a_read_that_cannot_spill_fails_and_gives_no_answer(read_once, serve, traces, tmp_path):
    """This also shows that the reads of the test above do spill."""
    missing = tmp_path / "missing"
    small = small_server(serve, missing)
    for flags in TOP_TEN, stats("distinct:key"), ["--latest", "--count"]:
        result = small.run("read", traces, *flags)
        assert "temporary files" in result.error
        assert str(missing) not in result.error
        assert result.stdout == ""
    assert "TMPDIR cannot take it: No such file or directory" in small.server.log
    # What fits in memory needs no folder.
    assert len(small.run("read", traces, "--by", "value").groups) == 2
    local = read_once(traces, "--by", "key", "--top", 10, env={"TMPDIR": str(missing)})
    assert len(local.groups) == 10


def test_a_target_that_no_match_has_is_named(read_once, kafka):
    topic = kafka.topic('{"city":null,"n":1}')
    result = read_once(topic, "--by", "$.city", "--by", "$.ctiy", "--stat", "sum:$.m")
    assert result.stats["absent"] == ["$.ctiy", "$.m"]


def test_bytes_that_are_not_utf8_never_merge_in_silence(read_once, kafka):
    topic = kafka.topic(
        Record(b'{"city":"Malm\xf6"}', b"\xff\x01"), Record(b'{"city":"Malm\xe9"}', b"\xfe\x01")
    )
    by_key = read_once(topic, "--by", "key", "--key-serde", "string")
    assert by_key.groups == [(["0xfe01"], 1, []), (["0xff01"], 1, [])]
    assert read_once(topic, "--by", "$.city").stats["partial"] == 2
