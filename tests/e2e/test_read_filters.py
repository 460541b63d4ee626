"""The box and the conditions, through the binary."""

import gzip
import json
import re

import pytest

from harness import Record

pytestmark = pytest.mark.any_fetcher

ORDERS = [
    Record(
        '{"id":"A-1","status":"FAILED","retries":5,"items":[{"sku":"x"},{"sku":"y"}]}',
        '{"region":"north"}',
        headers=[("trace-id", "t-1"), ("hop", "a"), ("hop", "b"), ("tries", "5")],
    ),
    Record('{"id":"A-2","status":"PAID","retries":3,"note":"failed once"}', "bin-4"),
    Record('{"status":"failed","retries":"4","lid":null}', headers=[("Trace-Id", "t-2")]),
    Record("plain text that FAILED", "bin-44", headers=[("lane", "east"), ("hop", None)]),
    Record(None, "gone", headers=[("lane", "west")]),
    Record('{"status":"FAILED", cut short'),
]
SECRET = "zq551"


@pytest.fixture(scope="module")
def orders(kafka):
    return kafka.topic(*ORDERS)


def where(*conditions):
    return [word for condition in conditions for word in ("--where", condition)]


@pytest.mark.parametrize(
    ("flags", "offsets"),
    [
        (["--contains", "failed"], [0, 1, 2, 3, 5]),
        (["--contains", "a.1"], []),
        (["--contains", "bin-4"], []),
        (["--contains", "BIN-4", "--anywhere"], [1, 3]),
        (["--contains", "east", "--anywhere"], [3]),
        (["--regex", r"^t-\d$", "--anywhere"], [0, 2]),
        (["--regex", r"a-\d"], [0, 1]),
        (["--regex", "(?-i)failed"], [1, 2]),
        (["--regex", "pl++ain"], [3]),
        (["--jsonpath", "$.id"], [0, 1]),
        (["--jsonpath", "id"], [0, 1]),
        (["--jsonpath", "$.lid"], [2]),
        (["--jsonpath", "$[?(@.status=='FAILED')]"], [0]),
        (["--jsonpath", "$[?(@.retries > 3)]"], [0, 2]),
        (["--jsonpath", "$[?(@.status in ['PAID','failed'])]"], [1, 2]),
        (["--jsonpath", "$[?(@.items.length() == 2)]"], [0]),
        (["--jsonpath", "$[?(@.note == 'a =~ b')]"], []),
        (where("$.status = failed"), [0, 2]),
        (where("value:$.status != failed"), [1]),
        (where("$.note = 'failed once'"), [1]),
        (where("$.note = failed once"), [1]),
        (where("$.status matches ^(paid|lost)$"), [1]),
        (where("value contains TEXT"), [3]),
        (where("$.retries > 3"), [0, 2]),
        (where("$.retries >= 3"), [0, 1, 2]),
        (where("$.retries < 4"), [1]),
        (where("$.retries <= 4"), [1, 2]),
        (where("$.retries = 5.0"), [0]),
        (where("$.items[*].sku = y"), [0]),
        (where("$.lid exists"), []),
        (where("$.id missing"), [2, 3, 4, 5]),
        (where("value missing"), [4]),
        (where("key missing"), [2, 5]),
        (where("key = bin-4"), [1]),
        (where("key:$.region = north"), [0]),
        (where("header:trace-id exists"), [0]),
        (where("header:trace-id missing"), [1, 2, 3, 4, 5]),
        (where("header:hop = a", "header:hop = b"), [0]),
        (where("header:tries > 4.5"), [0]),
        (where("key contains bin-4", "header:lane = east"), [3]),
        (["--contains", "failed", *where("$.retries > 3", "key missing")], [2]),
    ],
    ids=lambda value: " ".join(map(str, value)),
)
def test_what_matches(read, orders, flags, offsets):
    result = read(orders, *flags)
    assert result.offsets == offsets
    assert result.ending == (0 if offsets else 1, "end")
    assert result.stats["scanned"] == len(ORDERS)


def test_text_is_found_behind_json_escapes(read, kafka):
    topic = kafka.topic()
    # Each in a batch of its own, so that no other record gets a batch past the prefilter.
    for value in (r'{"dish":"cr\u00e8me"}', '{"dish":"crème"}', r'{"url":"a\/b"}', "creme"):
        topic.produce(value)
    for flag in ("--contains", "--regex"):
        assert read(topic, flag, "crème").offsets == [0, 1]
        assert read(topic, flag, "CRÈME").offsets == [0, 1]
        assert read(topic, flag, "a/b").offsets == [2]
    assert read(topic, "--where", "$.dish = CRÈME").offsets == [0, 1]


def test_a_tombstone_does_not_stop_a_search(read, kafka):
    result = read(kafka.topic("oak", None, "oak"), "--contains", "oak")
    assert (result.offsets, result.ending) == ([0, 2], (0, "end"))


def test_a_json_null_can_be_selected(read, kafka):
    topic = kafka.topic('{"lid":null}', '{"lid":"tin"}', "{}")
    assert read(topic, "--jsonpath", "$[?(@.lid == null)]").offsets == [0]


def test_big_integers_compare_exactly(read, kafka):
    topic = kafka.topic('{"n":9007199254740993}', '{"n":9007199254740992}')
    assert read(topic, "--where", "$.n = 9007199254740993").offsets == [0]
    assert read(topic, "--where", "$.n < 9007199254740993").offsets == [1]
    assert read(topic, "--jsonpath", "$[?(@.n == 9007199254740993)]").offsets == [0]


def test_filters_see_the_decoded_text(read, kafka):
    topic = kafka.topic(
        *(Record(n.to_bytes(4, signed=True), n.to_bytes(8, signed=True)) for n in (4242, -7))
    )
    serdes = ["--key-serde", "int64", "--value-serde", "int32"]
    (record,) = read(topic, *serdes, "--contains", "4242").records
    assert (record["key"], record["keySerde"]) == ("4242", "int64")
    assert read(topic, *serdes, "--where", "value < 0").values == ["-7"]
    assert read(topic, *serdes, "--key", "-7").offsets == [1]
    assert read(topic, "--value-serde", "hex", "--regex", "10 ?92").offsets == [0]


def test_a_value_that_its_serde_cannot_read_falls_back_to_text(read, kafka):
    result = read(kafka.topic((7).to_bytes(4), "oak"), "--value-serde", "int32")
    assert result.values == ["7", "oak"]
    assert [record["valueSerde"] for record in result.records] == ["int32", "string"]
    assert result.records[1]["notes"]
    assert result.stats["fallbacks"] == 1


def test_registry_framing_gets_a_hint(read, kafka):
    topic = kafka.topic(b"\0\0\0\0\x07\x06oak", b"\0\0\0\0\x07\x06elm")
    found = read(topic, "--contains", "oak")
    assert (found.offsets, found.status) == ([0], 0)
    assert any("--" in warning for warning in found.stats["warnings"])
    assert "registry" in read(topic, "--where", "$.tree = oak", stats=False).error.lower()
    chosen = read(topic, "--contains", "ash", "--value-serde", "string")
    assert (chosen.status, chosen.stats["warnings"]) == (1, [])


def test_values_that_were_not_searched_are_never_a_clean_no_match(read, kafka):
    plain = kafka.topic('{"sku":"b"}', "a line of a log")
    packed = kafka.topic(*[gzip.compress(b'{"sku":"a"}')] * 2)
    assert read(plain, "--where", "$.sku = a").status == 1
    result = read(plain, packed, "--where", "$.sku = a")
    assert result.ending == (2, "end")
    assert result.stats["unsearched"] == [
        {"topic": packed.name, "part": "value", "count": 2, "format": "gzip"}
    ]
    line = read(plain, packed, "--contains", "sku", stats=False)
    assert line.status == 0
    assert f"2 values of {packed.name} could not be searched: likely compressed" in line.stderr


def test_conditions_are_joined_by_and(read, kafka):
    topic = kafka.topic(*(f'{{"cur":"{cur}","n":{n}}}' for cur in ("EUR", "USD") for n in (5, 60)))
    assert read(topic, "--where", "$.cur != EUR and $.n > 50").offsets == [3]
    assert "JSONPath" in read(topic, "--where", "$.cur != EUR or $.n > 50").error


def test_digits_in_a_string_are_text(read, kafka):
    topic = kafka.topic('{"id":"007"}', '{"id":"7"}', '{"id":"7e0"}', '{"id":7.0}')
    assert read(topic, "--where", "$.id = 007").offsets == [0, 3]


def test_text_is_found_in_json_within_a_json_string(read, kafka):
    topic = kafka.topic(*(json.dumps({"body": json.dumps([city])}) for city in ("Oslo", "Tromsø")))
    assert read(topic, "--contains", "Tromsø").offsets == [1]


def test_a_long_key_is_not_taken_for_registry_framing(read, kafka):
    result = read(kafka.topic(Record("elm", (4242).to_bytes(8))), "--contains", "oak")
    assert (result.status, result.stats["warnings"]) == (1, [])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--regex", f"({SECRET}"], "parenthesis"),
        (["--regex", f"(?<{SECRET}>a)(?<{SECRET}>b)"], "name"),
        (["--regex", SECRET + "a" * 8000], "8,?000"),
        (["--jsonpath", f"$[?(@.a == '{SECRET}'"], r"\$\.items\[0\]\.sku"),
        (["--jsonpath", f"$.{SECRET}()"], "function"),
        (["--jsonpath", f"$[?(@.a =~ /{SECRET}/)]"], "=~"),
        (["--jsonpath", f"$.{SECRET}{'a' * 8000}"], "8,?000"),
        (where("key exists", f"$.a > {SECRET}"), "condition 2"),
        (where(f"$.a matches [{SECRET}"), "condition 1"),
        (where(f"$[?(@.a =~ /{SECRET}/)] exists"), "=~"),
        (where(f"$.a {SECRET} 3"), "condition 1"),
        (where(f"{SECRET} = 3"), "condition 1"),
        (where(f"header: = {SECRET}"), "header"),
        (where(f"$.{SECRET} ="), "condition 1"),
        (where(*[f"key != {SECRET}"] * 65), "64"),
        (["--contains", SECRET, "--regex", SECRET], "--regex"),
        (["--contains", SECRET, "--contains", SECRET], "--contains"),
        ([f"--contians={SECRET}"], "--contians"),
        (["--contains", "card", f"{SECRET} 4"], "quotes"),
        (["--key", SECRET, "--key-serde", "int32"], "key"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0][:10],
)
def test_a_refusal_gives_the_cause_and_never_the_filter(read, orders, flags, cause):
    result = read(orders, *flags, stats=False)
    assert re.search(cause, result.error, re.IGNORECASE)
    assert SECRET not in result.stderr
    assert result.stdout == ""


def test_filters_at_the_limits_are_taken(read, orders):
    assert read(orders, *where(*["key exists"] * 64)).offsets == [0, 1, 3, 4]
    assert read(orders, "--jsonpath", "$." + "a" * 7998).status == 1


@pytest.mark.parametrize(
    ("hard", "flags"),
    [
        ("a" * 100 + "!", ["--regex", f"^(a+)+$|{SECRET}"]),
        ("a" * 100 + "!", where(f"value matches ^(a+)+$|{SECRET}")),
        # Each start is within any match limit. Only the sum of them is too much.
        ("a" * 1_000_000, ["--regex", f"(?:a{{1,30}}){{3}}[^a]{{2}}|{SECRET}"]),
        ("[" * 1024 + f'{{"{SECRET}":1}}' + "]" * 1024, ["--jsonpath", f"$..{SECRET}"]),
    ],
    ids=["regex", "condition", "many starts", "deep JSON"],
)
def test_a_record_that_cannot_be_judged_ends_the_read_at_its_place(read, kafka, hard, flags):
    easy = f'{{"{SECRET}":1}}'
    topic = kafka.topic(easy, hard, easy)
    result = read(topic, *flags)
    assert (result.offsets, result.ending) == ([0], (2, "error"))
    assert "partition 0" in result.stats["error"]
    assert "offset 1" in result.stats["error"]
    assert SECRET not in result.stderr
    assert read(topic, *flags, "--limit", 1).ending == (0, "limit")
    assert read(topic, *flags, "--newest").offsets == [2]


def test_json_at_the_depth_limit_is_judged(read, kafka):
    topic = kafka.topic('{"a":' * 1024 + "7" + "}" * 1024)
    assert read(topic, "--where", "$..a = 7", "--count").stdout == "1\n"


def test_a_cheap_test_spares_a_record_the_costly_one(read, kafka):
    topic = kafka.topic("a" * 100 + "!", Record("aaa", headers=[("lane", "east")]))
    assert read(topic, *where("value matches ^(a+)+$", "header:lane exists")).offsets == [1]
