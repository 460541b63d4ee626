"""What a script is handed, what is refused, and how scripts go with the other flags."""

import json

import pytest

from harness import Record
from harness.registry import AvroPeer, pallet

pytestmark = pytest.mark.any_fetcher

ORDERS = [
    '{"items":[1,2],"paid":false}',
    '{"items":[1],"paid":false}',
    '{"items":[1,2,3],"paid":true}',
    '{"items":[1,2,3]}',
    '{"items":[]}',
]
UNPAID = "return value.items.length > 1 && !value.paid"
NUMBERS = [json.dumps({"n": n}) for n in range(3000)]


def test_a_script_relates_one_field_to_another(read, kafka):
    topic = kafka.topic(*ORDERS)
    result = read(topic, "--script", UNPAID)
    assert (result.offsets, result.ending) == ([0, 3], (0, "end"))
    assert result.values == [json.loads(ORDERS[0]), json.loads(ORDERS[3])]
    assert read(topic, "--script", UNPAID, "--newest").offsets == [3, 0]
    assert read(topic, "--script", UNPAID, "--count").stdout == "2\n"
    assert read(topic, "--script", "return value.paid === 7").ending == (1, "end")


def test_every_name_holds_its_part_of_the_record(read, kafka):
    headers = [("lane", b"east"), ("hop", b"a"), ("hop", b"b"), ("gone", None), ("Lane", b"")]
    record = Record('{"n": 9007199254740993, "é": 1}', "bin-4", 1, 1_760_000_000_119, headers)
    topic = kafka.topic(record, record, Record("elsewhere"), partitions=2)
    script = """return key === "bin-4" && keyText === "bin-4" && keySize === 5
        && value.é === 1 && valueText === '{"n": 9007199254740993, "é": 1}' && valueSize === 32
        && JSON.stringify(headers) === '{"lane":"east","hop":"b","gone":null,"Lane":""}'
        && partition === 1 && offset === 1 && timestamp === 1760000000119"""
    assert read(topic, "--script", script).by_partition == {1: [1]}


def test_a_script_follows(read, kafka):
    topic = kafka.topic(*ORDERS)
    running = read.start(topic, "--follow", "--offset", 0, "--script", UNPAID)
    running.take(2)
    topic.produce(*ORDERS)
    running.take(2)
    result = running.interrupt()
    assert (result.offsets, result.ending) == ([0, 3, 5, 8], (0, "cancelled"))


def test_a_json_null_can_be_selected(exported):
    export = exported('{"lid":null}', '{"lid":"tin"}', "{}")
    assert export("return value.lid === null").offsets == [0]


def test_text_keys_and_headers_arrive_as_text(exported):
    export = exported(*(Record("v", "bin-4", headers=[("lane", to)]) for to in ("west", "east")))
    assert export('return key === "bin-4" && headers.lane === "east"').offsets == [1]


def test_a_header_can_be_null_absent_or_repeated(exported):
    lists = [[], [("id", None)], [("id", "a"), ("id", None)], [("id", None), ("id", "a")]]
    export = exported(*(Record("v", headers=each) for each in lists))
    assert export('return "id" in headers').offsets == [1, 2, 3]
    assert export("return headers.id === null").offsets == [1, 2]
    assert export('return headers["id"] === "a"').offsets == [3]


def test_a_tombstone_and_an_absent_key_are_null(exported):
    export = exported(Record(None, "k"), Record("", ""), Record("null"))
    assert export("return value === null && valueText === null && valueSize === -1").offsets == [0]
    assert export("return key === null && keyText === null && keySize === -1").offsets == [2]
    assert export('return value === "" && key === "" && keySize + valueSize === 0').offsets == [1]


def test_only_objects_and_arrays_are_parsed(exported):
    texts = ["{}", " [1]\n", "5", '"quoted"', "true", "null", '{"cut":', "[1] [2]"]
    export = exported(*(Record(text, text) for text in texts))
    assert export('return typeof key === "object" && typeof value === "object"').offsets == [0, 1]
    assert export("return key === keyText && value === valueText").offsets == [2, 3, 4, 5, 6, 7]


def test_value_text_keeps_exact_digits(exported):
    export = exported('{"n":9007199254740993}', '{"n":9007199254740992}')
    assert export("return value.n === 9007199254740992").offsets == [0, 1]
    assert export(r"return BigInt(/\d+/.exec(valueText)[0]) === 2n ** 53n + 1n").offsets == [0]


def test_the_result_is_read_for_truthiness(exported):
    falsy = ["0", "-0", "NaN", '""', "null", "undefined", "0n", "false"]
    truthy = ["1", '"0"', "[]", "{}", "1n", "Symbol()", "new Boolean(false)", "() => 0"]
    script = f"return [{', '.join(falsy + truthy)}][offset]"
    assert exported(*["v"] * 16)(script).offsets == list(range(8, 16))


def test_falling_off_the_end_is_falsy(exported):
    result = exported(*ORDERS)("if (value.paid) return true")
    assert (result.offsets, result.ending) == ([2], (0, "end"))


@pytest.mark.parametrize(
    "script",
    [
        "return `${[...value.items].map(n => n ** 2).at(-1)}` === '4'",
        "return (value.box?.size ?? 5n) === 5n && [value.items, [7]].flat().includes(2)",
        "return valueText.replaceAll('1', '2').includes('2,2') && Object.entries(value).length",
        "class Box { #n = value.items.length; get n() { return this.#n } } return new Box().n > 1",
        "function many(list) { return list.length > 1 }\nreturn many(value.items) // a comment",
        "try { return value.items[1].toFixed() } catch { return false }",
        "for (const item of value.items) { switch (item) { case 2: return true } }",
        "return(value.items[1])",
        "return /* two */ value.items[1]",
        "return /[}'`]|1,2/.test(valueText) && value.items[1]",
        "'use strict'; const offset_ = offset; return offset_ === 0",
    ],
)
def test_modern_syntax_is_taken(exported, script):
    assert exported(*ORDERS[:2])(script).offsets == [0]


def test_dates_are_in_utc(exported):
    script = "return new Date(timestamp).getHours() === 8 && +new Date(1970, 0, 1) === 0"
    assert exported("v").start(script, env={"TZ": "JST-9"}).finish().offsets == [0]


def test_random_numbers_differ_between_records_and_the_limit_stays_exact(exported):
    export = exported(*NUMBERS)
    toss = "return Math.random() < 0.5"
    assert 1000 < int(export(toss, "--count").stdout) < 2000
    for limit in (1, 7, 700):
        for order in ([], ["--newest"]):
            result = export(toss, "--limit", limit, *order)
            assert (len(set(result.offsets)), result.ending) == (limit, (0, "limit"))
            assert result.stats["matched"] == len(result.lines) == limit


def test_a_record_that_a_condition_rejects_never_reaches_the_script(exported):
    export = exported(Record(None, "a"), Record("text", "a"), Record(ORDERS[0], "b"))
    for cheaper in (["--where", "$.items exists"], ["--key", "b"]):
        result = export(UNPAID, *cheaper)
        assert (result.offsets, result.ending) == ([2], (0, "end"))


def test_a_script_sees_what_the_registry_decodes(read_once, kafka, registry):
    topic, peer = kafka.topic(), AvroPeer(registry)
    topic.produce(*(peer.record(topic, pallet(n), pallet(-n)) for n in range(4)))
    script = "return value.id > 1 && key.size.width === value.id && value.tags[1].length === 8"
    assert read_once(topic, "--registry", registry.url, "--script", script).offsets == [2, 3]


def test_a_key_that_is_one_avro_string_arrives_without_quotes(read_once, kafka, tmp_path):
    schema = tmp_path / "key.avsc"
    schema.write_text('"string"')
    topic = kafka.topic(Record("v", b"\x0abin-3"), Record("v", b"\x0abin-4"))
    script = """return key === "bin-4" && keyText === '"bin-4"' && keySize === 6"""
    assert read_once(topic, "--key-schema", schema, "--script", script).offsets == [1]


def test_a_throw_ends_the_read_at_its_record_and_the_cursor_continues_there(read, kafka):
    values = [*NUMBERS[:2000], None, *NUMBERS[2000:]]
    topic = kafka.topic(*(Record(value, partition=1) for value in values), partitions=2)
    failed = read(topic, "--script", "return value.n % 2 === 0")
    for words in ("partition 1 offset 2000", "threw", "TypeError"):
        assert words in failed.error
    assert (failed.offsets, failed.ending) == (list(range(0, 2000, 2)), (2, "error"))
    rest = read(topic, "--script", "return true", "--cursor", failed.stats["cursor"])
    assert (rest.offsets, rest.ending) == (list(range(2000, 3001)), (0, "end"))


def test_newest_first_a_throw_comes_after_the_newer_matches(exported):
    failed = exported(*ORDERS, None, *ORDERS)(UNPAID, "--newest")
    assert "partition 0 offset 5" in failed.error
    assert failed.offsets == [9, 6]


@pytest.mark.parametrize("failure", ["throw new Error()", "for (;;);"])
def test_a_failure_after_the_limit_was_met_does_not_surface(exported, failure):
    result = exported(*NUMBERS)(f"if (offset < 3) return true; {failure}", "--limit", 3)
    assert (result.offsets, result.ending) == ([0, 1, 2], (0, "limit"))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("return 'hidden' +* 1", "does not compile"),
        ("return 'hidden", "does not compile"),
        ("return 'hidden' /* open", "does not compile"),
        ("return await hidden()", "does not compile"),
        ("return 'hidden' }); (function () { return true", "does not compile"),
        ("return 'hidden' }, function () { return true", "does not compile"),
        ("return 'hidden' }); for (;;); ({", "does not compile"),
        ("return 'hidden' } + function () { return 1", "does not compile"),
        ("return 'hidden' })//", "does not compile"),
        ("value.hidden > 1", "never returns"),
        ("hidden = 1; return", "never returns"),
        ("hidden = 1; return;", "never returns"),
        ("if (value.hidden) { return }", "never returns"),
        ("return\nvalue.hidden", "never returns"),
        ("return // why\nvalue.hidden", "never returns"),
        ("return /* why\n */ value.hidden", "never returns"),
        ("hidden = 1; return /* why */;", "never returns"),
        ("// return value.hidden", "never returns"),
        ("'return hidden'; `return 1`; /return 1/", "never returns"),
        ("value.return + hidden", "never returns"),
        ("function hidden() { return true }", "never returns"),
        ("value.hidden.some(item => { return item })", "never returns"),
        ("({ hidden() { return true } })", "never returns"),
        pytest.param("return 'hidden'".ljust(8000, ";") + "1", "8,000 characters", id="long"),
    ],
)
def test_a_bad_script_is_refused_before_anything_is_read(sluice, script, cause):
    error = sluice.run("read", "orders", "--script", script).error
    assert cause in error
    assert "hidden" not in error


@pytest.mark.parametrize("script", ["", " \n"])
def test_an_empty_script_is_refused(sluice, script):
    assert "script" in sluice.run("read", "orders", "--script", script).error


def test_a_compile_error_names_its_line(sluice):
    error = sluice.run("read", "orders", "--script", "let a = 1\nlet b = 2\nreturn a +* b").error
    assert "does not compile" in error
    assert "line 3" in error


def test_the_length_limit_counts_characters(exported):
    assert exported("v")("return '".ljust(7999, "é") + "'").offsets == [0]


def test_a_script_takes_the_place_of_the_other_searches(sluice):
    error = sluice.run("read", "orders", "--script", "return 1", "--contains", "oak").error
    assert "--script" in error


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_file_reads_the_same_however_it_was_saved(exported, tmp_path, encoding, newline):
    path = tmp_path / "filter.js"
    script = "// Two lines\nconst text = `é\nb`\nreturn value === text  \n\n"
    path.write_text(script, encoding=encoding, newline=newline)
    assert exported("é\r\nb", "é\nb")(f"@{path}").offsets == [1]


def test_a_missing_script_file_is_named(sluice, tmp_path):
    assert "absent.js" in sluice.run("read", "t", "--script", f"@{tmp_path}/absent.js").error
