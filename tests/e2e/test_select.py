"""--select, and how a terminal and the closing line show groups, the latest and a timeline."""

import json
import re

import pytest

from harness import Record
from harness.kafka import unique
from harness.terminal import on_terminal

T0 = 1_760_000_040_000
PLAIN = {"NO_COLOR": "1"}


def order(number):
    value = {
        "city": ["Oslo", "Oslo", "=Bergen"][number % 3],
        "n": "none" if number == 5 else number,
        "items": [{"sku": f"s{each}"} for each in range(number % 3)],
    }
    return Record(json.dumps(value), f"k{number % 4}" if number else None, 0, T0 + number * 20_000)


@pytest.fixture(scope="module")
def orders(kafka):
    return kafka.topic(*map(order, range(6)))


def select(*targets):
    return [word for target in targets for word in ("--select", target)]


def test_columns_as_json_and_csv(read_once, orders):
    flags = [*select("offset", "key", "$.city", "$.items[*].sku"), "--limit", 3]
    assert read_once(orders, *flags).records == [
        {"offset": 0, "key": None, "$.city": "Oslo", "$.items[*].sku": None},
        {"offset": 1, "key": "k1", "$.city": "Oslo", "$.items[*].sku": ["s0"]},
        {"offset": 2, "key": "k2", "$.city": "=Bergen", "$.items[*].sku": ["s0", "s1"]},
    ]
    assert read_once(orders, *flags, "--output", "csv").lines == [
        "offset,key,$.city,$.items[*].sku",
        "0,,Oslo,",
        '1,k1,Oslo,"[""s0""]"',
        '2,k2,\'=Bergen,"[""s0"",""s1""]"',
    ]


def test_columns_fit_a_terminal(read_once, kafka):
    topic = kafka.topic(json.dumps({"a": "\x1b[2J" + "a" * 300, "b": "b" * 300}), b"\x1f\x8b\x08")
    _, shown = on_terminal(read_once, topic, *select("$.a", "$.b"), env=PLAIN)
    heading, first, second = shown.splitlines()
    assert heading.split() == ["$.a", "$.b"]
    assert re.fullmatch(r"\\u001b\[2Ja+…  b+…", first)
    assert len(first) == 160
    assert second.count("<not decoded>") == 2


def test_a_column_that_no_record_has_is_named(read_once, orders):
    result = read_once(orders, *select("$.city", "$.ctiy"))
    assert result.status == 0
    assert result.stats["warnings"] == [
        "no record that was printed has $.ctiy (sluice fields lists the paths)"
    ]
    assert read_once(orders, *select("$.ctiy"), "--contains", "absent").stats["warnings"] == []


def test_groups_have_bars_on_a_terminal(read_once, orders):
    _, shown = on_terminal(read_once, orders, "--by", "time:1m", "--by", "$.city", env=PLAIN)
    assert shown.splitlines()[:3] == [
        "time:1m                   $.city   COUNT",
        "2025-10-09T08:54:00.000Z  Oslo         2  " + "█" * 40,
        "2025-10-09T08:54:00.000Z  =Bergen      1  " + "█" * 20,
    ]


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        (["--by", "$.city"], 0, r"2 groups from 6 records \(.*\), reached the end$"),
        (["--by", "key", "--top", 1], 0, "the top 1 of 5 groups from 6 records"),
        (["--stat", "sum:$.n"], 0, r"end; sum:\$\.n left out 1 value that is not a number$"),
        (["--by", "key", "--contains", "absent"], 1, "0 matches in 6 records"),
        (["--by", "key", "--max-scan", 3], 3, "summary is partial;.* the rest with --cursor c1"),
        (["--by", "$.ctiy", "--stat", "sum:$.m"], 0, r"no match has \$\.ctiy or \$\.m \(sluice"),
        (["--key", "k2", "--recent", 2], 1, "--recent only looks back"),
        (["--latest", "--key", "absent"], 1, "--latest leaves out keys that were deleted"),
        (["--sort", "time", "--contains", "k1"], 1, "--anywhere searches keys and headers too"),
        (["a,b"], 2, "separate topics with spaces"),
        (["--latest"], 0, "4 keys in .*--latest left out 1 record with no key$"),
        (["--latest", "--max-scan", 3], 3, "--latest gives no record before"),
        (["--sort", "time", "--max-scan", 3], 3, "the timeline is partial"),
    ],
    ids=lambda value: " ".join(map(str, value)) if isinstance(value, list) else "",
)
def test_the_closing_line(read_once, orders, flags, status, said):
    result = read_once(orders, *flags, stats=False)
    assert result.status == status, result
    assert re.search(said, result.stderr)


def test_a_timeline_that_lacks_a_topic_is_not_whole(read_once, orders):
    missing = unique("no")
    result = read_once(orders, missing, "--sort", "time", stats=False)
    assert (result.status, result.offsets) == (2, list(range(6)))
    assert f"the search was not whole; could not read {missing} (" in result.stderr
    assert "reached the end" not in result.stderr
    (failed,) = read_once(orders, missing, "--sort", "time").stats["failedTopics"]
    assert failed["topic"] == missing


def test_a_server_prints_the_same(serve, sluice, kafka, orders):
    def timeless(result, screen=""):
        said = re.sub(r'[\d.]+ s\)|"seconds":[\d.]+', "", result.stderr)
        return result.status, result.raw, said, screen

    remote, env = serve().anonymous, {"SLUICE_BROKERS": kafka.address, "COLUMNS": "60"}
    for command in [
        ["read"],
        ["read", *select("key", "$.items", "$.ctiy")],
        ["read", *select("key", "timestamp"), "--output", "csv"],
        ["read", "--by", "$.city", "--stat", "avg:$.n", "--top", 1],
        ["read", "--by", "$.city", "--stat", "sum:$.n", "--stats", "--output", "json"],
        ["read", "--by", "$.city", "--max-scan", 4, "--output", "csv"],
        ["read", "--by", "$.city", "--contains", "absent", "--output", "csv"],
        ["read", "--latest", "--stats"],
        ["read", unique("no"), "--sort", "time"],
        ["fields"],
        ["fields", "--recent", 2, "--output", "csv"],
    ]:
        here, there = (on_terminal(side, *command, orders, env=env) for side in (sluice, remote))
        assert here[1], (command, here)
        assert timeless(*there) == timeless(*here), command
