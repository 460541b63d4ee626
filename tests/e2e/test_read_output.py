"""What a read prints, to a pipe and to a terminal."""

import base64
import csv
import io
import re
import shutil
import subprocess

import pytest

from harness import Record
from harness.terminal import on_terminal

pytestmark = pytest.mark.any_fetcher

T0 = 1_760_000_000_119
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
HOSTILE = "a\x1b]0;title\x07\x1b[2J\r\x08\x7f\u009b31mz"


@pytest.fixture(scope="module")
def sample(kafka):
    return kafka.topic(
        Record('{"n":9007199254740993}', "k1", 0, T0, [("hop", "a"), ("hop", None)]),
        Record(None, "gone", 0, T0),
        Record("", None, 0, T0),
        Record("null", "", 0, T0),
    )


def test_a_json_line(read, sample):
    assert read(sample).lines[0] == (
        f'{{"topic":"{sample}","partition":0,"offset":0,"timestamp":{T0},"key":"k1",'
        '"value":{"n":9007199254740993},'
        '"headers":[{"name":"hop","value":"a"},{"name":"hop","value":null}],'
        '"keySerde":"string","valueSerde":"string","keySize":2,"valueSize":22,'
        '"keySchemaId":null,"valueSchemaId":null,"notes":[]}'
    )


def test_null_empty_and_the_word_null_differ(read, sample):
    records = read(sample, "--offset", 1, "--output", "json").records
    assert [(r["value"], r["valueSize"]) for r in records] == [(None, -1), ("", 0), ("null", 4)]
    assert [(r["key"], r["keySize"]) for r in records] == [("gone", 4), (None, -1), ("", 0)]


def test_only_objects_and_arrays_are_embedded(read, kafka):
    pretty = '{\r\n  "price": 1.10,\n  "big": 1e400,\n  "text": "a  b"\n}\n'
    topic = kafka.topic(pretty, Record("12", "[1, 2]"), '"quoted"', '{"cut":', '{"a":1} {"b":2}')
    result = read(topic)
    assert re.search(
        r'"value":\{ *"price": *1\.10, *"big": *1e400, *"text": *"a  b" *\}', result.lines[0]
    )
    assert result.records[1]["key"] == [1, 2]
    assert result.values[1:] == ["12", '"quoted"', '{"cut":', '{"a":1} {"b":2}']


def test_bytes_that_are_not_utf8_can_be_restored(read, kafka):
    binary = bytes.fromhex("FF00C328")
    headers = [("id", (4242).to_bytes(8)), ("flag", b"\0ok")]
    topic = kafka.topic(Record(binary, binary, headers=headers), b'{"a":"\xff"}')
    first, second = read(topic).records
    assert first["value"] == first["key"] == "\ufffd\0\ufffd("
    assert first["valueBase64"] == first["keyBase64"] == "/wDDKA=="
    assert base64.b64decode(first["headers"][0]["valueBase64"]) == (4242).to_bytes(8)
    assert first["headers"][1] == {"name": "flag", "value": "\0ok"}
    assert base64.b64decode(second["valueBase64"]) == b'{"a":"\xff"}'


def test_values(read, sample):
    assert read(sample, "--output", "value").stdout == '{"n":9007199254740993}\n\n\nnull\n'


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout, newline="")))


def test_csv(read, kafka):
    awkward = 'a,"b"\nc'
    topic = kafka.topic(Record(awkward, "k", 0, T0, [("hop", "a")]), '{"n":9007199254740993}')
    result = read(topic, "--output", "csv")
    assert result.stdout.splitlines()[0] == "topic,partition,offset,timestamp,key,value,headers"
    first, second = rows(result)
    assert [first[name] for name in ("topic", "offset", "key")] == [topic.name, "0", "k"]
    assert "hop" in first["headers"]
    assert (first["value"], second["value"]) == (awkward, '{"n":9007199254740993}')


def test_csv_cells_do_not_run_as_formulas(read, kafka):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1"]
    topic = kafka.topic(*(Record(text, text, headers=[(text, text)]) for text in formulas))
    for row, text in zip(rows(read(topic, "--output", "csv")), formulas, strict=True):
        assert row["value"].endswith(text)
        assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in row.values())


@pytest.mark.skipif(not shutil.which("kcat"), reason="kcat is not installed")
def test_format_tokens_print_what_kcat_prints(read, kafka, sample):
    tokens = r"%t|%p|%o|%T|%k|%K|%s|%S|%R|%h|%%|\t\x41\r\n"
    kcat = ["kcat", "-C", "-e", "-q", "-b", kafka.address, "-t", sample.name, "-f", tokens]
    assert read(sample, "-f", tokens).raw == subprocess.check_output(kcat, timeout=60)


def test_count(read, sample):
    assert read(sample, "--count").stdout == "4\n"
    assert read(sample, "--count", "--where", "key exists").stdout == "3\n"
    assert read(sample, "--count", "--limit", 2).stdout == "2\n"
    nothing = read(sample, "--count", "--contains", "absent")
    assert (nothing.stdout, nothing.status) == ("0\n", 1)


def test_stats(read, fetcher, sample):
    result = read(sample, "--contains", "null")
    assert result.stderr.count("\n") == 1
    stats = dict(result.stats)
    assert stats.pop("seconds") >= 0
    assert stats == {
        "scanned": 4,
        "skipped": 0,
        "matched": 1,
        "bytes": 32,
        "stop": "end",
        "cursor": None,
        "fetcher": fetcher,
        "fallbacks": 0,
        "partial": 0,
        "lost": [],
        "heldBack": [],
        "passed": [],
        "unsearched": [],
        "warnings": [],
    }


def test_a_pipe_gets_one_plain_closing_line(read, sample):
    result = read(sample, stats=False)
    assert re.fullmatch(r"[^\n\r\x1b]*\bend\b[^\n\r\x1b]*\n", result.stderr)


def test_a_full_disk_is_a_failure(read, sample):
    with open("/dev/full", "wb") as full:
        assert "space" in read(sample, stdout=full).error


def test_the_brokers_may_come_from_the_environment(sluice, kafka, sample):
    result = sluice.run("read", sample, "--count", env={"SLUICE_BROKERS": kafka.address})
    assert result.stdout == "4\n"


def test_a_terminal_gets_a_table_with_matches_in_colour(read, kafka):
    topic = kafka.topic(Record("an OAK tree", "k1"), "an elm")
    _, shown = on_terminal(read, topic, "--contains", "oak")
    assert re.search(f"{COLOUR.pattern}OAK{COLOUR.pattern}", shown)
    heading, row = COLOUR.sub("", shown).splitlines()
    assert "offset" in heading.lower()
    assert re.search("k1 +an OAK tree", row)


def test_no_colour_in_a_pipe_or_on_request(read, sample):
    assert "\x1b" not in read(sample, "--output", "table", "--contains", "null").stdout
    _, shown = on_terminal(read, sample, "--contains", "null", env={"NO_COLOR": "1"})
    assert "null" in shown
    assert "\x1b" not in shown


def test_a_table_keeps_digits_and_tells_nulls_apart(read, kafka):
    values = [None, "", "null", '{"n":9007199254740993}']
    topic = kafka.topic(*(Record(value, "key") for value in values))
    cells = [row.partition("key")[2].strip() for row in read(topic, "--output", "table").lines[1:]]
    assert len(set(cells)) == 4
    assert cells[3] == values[3]


@pytest.mark.parametrize(
    "flags",
    [*(["--output", kind] for kind in ("table", "json", "value", "csv")), ["-f", r"%k %s %h\n"]],
    ids=" ".join,
)
def test_control_characters_never_reach_a_terminal(read, kafka, flags):
    topic = kafka.topic(Record(HOSTILE, HOSTILE, headers=[(HOSTILE, HOSTILE)]), '["\x7f\u009b"]')
    result, shown = on_terminal(read, topic, *flags, env={"NO_COLOR": "1"})
    assert result.status == 0
    assert "title" in shown
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown.replace("\r\n", "\n"))


def test_a_pipe_gets_values_untouched_but_for_line_breaks(read, kafka):
    topic = kafka.topic("a\x1b[2J\tb", "two\nlines", '{\n"a":1\n}')
    assert read(topic, "--output", "value").lines == ["a\x1b[2J\tb", r"two\nlines", '{"a":1}']


def test_progress_is_drawn_a_few_times_a_second(read, sample, relay):
    relay.delay(b"gone", seconds=2)
    result, shown = on_terminal(read.at(relay.address), sample, streams=["stderr"])
    assert result.offsets == [0, 1, 2, 3]
    seconds = float(re.search(r'"seconds":([\d.]+)', shown)[1])
    assert 1 <= shown.count("%") <= 12 * seconds


@pytest.mark.parametrize(("env", "width"), [({}, 160), ({"COLUMNS": "80"}, 80)], ids=["own", "set"])
def test_a_table_fits_the_terminal(read, kafka, env, width):
    long = Record("a" * 300 + "needle\n" + "z" * 300, "k" * 200, headers=[("hop", "a")])
    topic = kafka.topic(long, b"\0\0\0\0\x07needle")
    _, shown = on_terminal(read, topic, "--contains", "needle", env=env)
    heading, first, second = COLOUR.sub("", shown).splitlines()
    assert heading.split() == ["PART", "OFFSET", "TIME", "KEY", "VALUE"]
    assert width - 1 <= len(first) <= width
    assert re.search(r"k…  …a+needle", first)
    assert len(second) <= width
    assert "<not decoded>" in second
    assert "z" * 300 in read(topic, "--output", "table", env=env).stdout
