"""The limits of docs/limits.md, at and just past each, under a cap on memory and processor time.

These are the commands' limits. The server, the proxy and the console have files of their own.
Those that have both sides tested beside their own code are not repeated.
"""

import base64
import json
import shutil

import pytest

from harness import limits, segments, wire
from harness.batches import CODECS
from harness.disks import IS_ROOT, SmallDisk
from harness.limits import KIB, MIB, no_sooner_than
from harness.scripts import export_lines
from harness.segments import varint
from harness.sluice import HASTE
from harness.terminal import on_terminal
from localregistry import Fault

cap, topic = limits.cap, limits.topic


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


@pytest.fixture
def search(sluice, save):
    """`search(value, *flags)` reads one record, with no broker."""

    def run(value, *flags, **members):
        (line,) = export_lines("")
        del line["value"]
        line["valueBase64"] = base64.b64encode(value).decode()
        return sluice.run("read", "--file", save("export", line | members), "--stats", *flags)

    return run


@pytest.fixture
def check(sluice, kafka, topic, save):
    """`check(text, *flags)` encodes one value, and sends nothing."""

    def run(text, *flags):
        file = save("input", text)
        return sluice.run("produce", topic, file, "-b", kafka.address, "--dry-run", *flags)

    return run


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def note(result):
    """Why the one record's value fell back to text, or None."""
    (record,) = result.records
    assert result.stats["fallbacks"] == (record["valueSerde"] == "string")
    return "".join(record["notes"]) or None


# Reading


def batch_that_unpacks_to(size):
    """One record of zeros and then "oak", in a zstd frame that is mostly run-length blocks."""

    def block(kind, length, data, last=False):
        return (length << 3 | kind << 1 | last).to_bytes(3, "little") + data

    head = varint(size - 5) + b"\0\0\0" + varint(-1) + varint(size - 15)
    assert len(head) == 14
    whole, rest = divmod(size - len(head) - 4, 128 * KIB)
    frame = bytes.fromhex("28b52ffd 80 38") + size.to_bytes(4, "little") + block(0, 14, head)
    frame += block(1, 128 * KIB, b"\0") * whole + block(1, rest, b"\0")
    frame += block(0, 4, b"oak\0", last=True)
    return segments.raw_batch(0, frame, count=1, span=1, codec=CODECS.index("zstd"))


def test_a_decompressed_batch(cap, read, kafka):
    cap(1024)
    planted = segments.plant(kafka, *map(batch_that_unpacks_to, (256 * MIB, 256 * MIB + 1)))
    assert read(planted, "-p", 0, "--contains", "oak", "--count").stdout == "1\n"
    assert "256 MiB" in read(planted, "-p", 1, "--contains", "oak", "--count").error


def test_the_wait_for_a_leader(read, topic, relay):
    relay.hold_fetches(after=0)
    with no_sooner_than(1):
        result = read.at(relay.address)(topic, "--broker-timeout", "1s")
    assert (result.offsets, result.ending) == ([], (2, "error"))
    assert " 1 s" in result.stats["error"]


def test_the_wait_for_an_acknowledgement(sluice, kafka, relay):
    def produce(offset, delay, timeout):
        """Only the acknowledgement has the record's offset in it."""
        relay.delay(offset.to_bytes(8), delay)
        flags = ["-b", relay.address, "--broker-timeout", timeout]
        return sluice.run("produce", target, "--value", "v", *flags)

    target = kafka.topic(*["v"] * 777)
    assert produce(777, 1, "1m").status == 0
    with no_sooner_than(1):
        assert "; 0 records sent" in produce(778, 600, "1s").error


@pytest.mark.usefixtures("hurried")
def test_the_wait_for_a_registry(search, registry):
    value = b"\0" + registry.register("t-value", '"int"').to_bytes(4) + varint(7)
    registry.faults = [Fault(delay=1, times=1)]
    assert search(value, "--registry", registry.url).values == ["7"]
    registry.faults = [Fault(delay=600)]
    with no_sooner_than(10 / HASTE):
        assert "does not answer in time" in search(value, "--registry", registry.url).error


@pytest.mark.parametrize(("letter", "most"), [("a", 1000), ("木", 500)], ids=["narrow", "wide"])
def test_the_columns_of_a_table(sluice, save, letter, most):
    def shown(value, *flags):
        file = save("export", *export_lines(value))
        env = {"NO_COLOR": "1", "COLUMNS": "2000"}
        _, screen = on_terminal(sluice, "read", "--file", file, *flags, env=env)
        return screen.splitlines()[1].split()[-1]

    assert shown(letter * most) == letter * most
    assert shown(letter * most + "z") == letter * most + "…"
    around = shown(letter * most + "z", "--contains", "z")
    assert (around[0], around[-2:]) == ("…", letter + "z")


def test_the_depth_of_json(search):
    def where(depth):
        return search(nested(b'{"a":', b"7", b"}", depth), "--where", "$..a = 7", "--count")

    assert where(1024).stdout == "1\n"
    assert "offset 0" in where(1025).stats["error"]


@pytest.mark.parametrize(
    ("flag", "start", "filler"),
    [
        ("--regex", "oak|", "é"),
        ("--jsonpath", "$[?@=='oak'||@=='", "é"),
        ("--script", "return 1//", "é"),
    ],
    ids=["pattern", "path", "script"],
)
def test_the_length_of_a_filter(search, flag, start, filler):
    end = "']" if flag == "--jsonpath" else ""
    assert search(b'["oak"]', flag, start.ljust(8000 - len(end), filler) + end).offsets == [0]
    error = search(b'["oak"]', flag, start.ljust(8001 - len(end), filler) + end).error
    assert "8000" in error.replace(",", "")


def test_the_depth_of_a_path(search):
    def within(depth):
        return search(b"[1]", "--jsonpath", "$[?" + nested("(", "@==1", ")", depth - 1) + "]")

    assert within(64).offsets == [0]
    assert "more than 64 deep" in within(65).error


def test_the_digits_of_a_sum(search):
    def is_exact(function, digits):
        """Both functions give 1, zeros and 1."""
        big = 10 ** (digits - 1)
        numbers = [big, 1] if function == "sum" else [big, big + 2]
        conditions = [f"$.{function}() = {near}" for near in (big + 1, big)]
        exact, rounded = (
            search(json.dumps(numbers).encode(), "--where", each).offsets for each in conditions
        )
        assert sorted([exact, rounded]) == [[], [0]]
        return bool(exact)

    assert [is_exact(function, 37) for function in ("sum", "avg")] == [True, True]
    assert [is_exact(function, 38) for function in ("sum", "avg")] == [False, False]


def test_the_budget_of_a_pattern(search):
    """Each further letter doubles the steps."""
    fits, past = (search(b"a" * count + b"!", "--regex", "^(a+)+$") for count in (19, 23))
    assert fits.ending == (1, "end")
    assert "simplify or anchor the pattern" in past.error


@pytest.mark.parametrize(
    ("statements", "fits", "past", "cause"),
    [
        ("let n = {}; do {{}} while (--n)", 49_000_000, 51_000_000, "instruction budget"),
        ("const down = n => n && down(n - 1) + 1; down({})", 2000, 3000, "recursion"),
        ("new Uint8Array({})", 60_000_000, 68_000_000, "64 MB"),
    ],
    ids=["instructions", "recursion", "memory"],
)
@pytest.mark.alone
def test_what_a_script_may_use(search, statements, fits, past, cause):
    assert search(b"v", "--script", f"{statements.format(fits)}; return true").offsets == [0]
    assert cause in search(b"v", "--script", f"{statements.format(past)}; return true").error


def test_the_time_of_a_script(search):
    """Few instructions, each of them slow."""
    script = "const text = 'ab'.repeat(2e6); for (let n = 0; n < {}; n++) text.toUpperCase()"
    script += "; return true"
    assert search(b"v", "--script", script.format(1)).offsets == [0]
    with no_sooner_than(5):
        assert "5 seconds" in search(b"v", "--script", script.format(10**6)).error


@pytest.mark.skipif(not SmallDisk.is_permitted(), reason="needs a mount namespace")
def test_the_free_memory_for_a_script(sluice, search, save):
    capped = sluice.launcher

    def with_free(size):
        """Only this run sees the figure, in a mount namespace of its own."""
        figures = save("meminfo", f"MemAvailable: {size // KIB} kB\n")
        mount = 'mount --bind "$0" /proc/meminfo && exec "$@"'
        user = [] if IS_ROOT else ["--map-root-user"]
        unshare = [shutil.which("unshare"), "--mount", *user]
        sluice.launcher = [*unshare, "sh", "-c", mount, figures, *capped]
        return search(b"v", "--script", "return true")

    assert with_free(128 * MIB).offsets == [0]
    assert "memory is short" in with_free(128 * MIB - KIB).error


def test_the_partitions_of_an_export(search):
    assert search(b"v", partition=199_999).offsets == [0]
    assert "more than 200000 partitions" in search(b"v", partition=200_000).error


def test_the_length_of_a_line(cap, sluice, tmp_path):
    def read(size):
        with (tmp_path / "export").open("wb") as file:
            file.write(json.dumps(*export_lines("oak")).encode())
            while (rest := size - file.tell()) > 0:
                file.write(b" " * min(rest, MIB))
            file.write(b"\n")
        return sluice.run("read", "--file", tmp_path / "export")

    cap(2048)
    assert read(384 * MIB).values == ["oak"]
    assert "line 1 is longer than 384 MiB" in read(384 * MIB + 1).error
    (tmp_path / "export").unlink()


def test_the_length_of_a_csv_row(cap, sluice, kafka, topic, tmp_path):
    def check(size, last=b""):
        """A cell of short lines, in a column that no record takes."""
        with (tmp_path / "rows").open("wb") as file:
            file.write(b'value,note\nv,"')
            whole, rest = divmod(size - 1, MIB)
            file.writelines([b"\n".rjust(MIB)] * whole)
            file.write(b"\n".rjust(rest) * bool(rest) + last + b'"\n')
        flags = ["-b", kafka.address, "--input", "csv", "--lenient", "--dry-run"]
        return sluice.run("produce", topic, tmp_path / "rows", *flags)

    cap(2048)
    assert check(384 * MIB).status == 0
    assert "not closed within 384 MiB" in check(384 * MIB + 2).error
    assert "row is longer than 384 MiB" in check(384 * MIB, last=b"x").error
    (tmp_path / "rows").unlink()


def test_the_cells_of_a_csv_row(check):
    def csv(heading, row):
        return check(f"value,key{',' * (heading - 2)}\nv,k{',' * (row - 2)}\n", "--input", "csv")

    assert csv(16_384, 16_384).status == 0
    assert "line 1: the row has more than 16384 cells" in csv(16_385, 2).error
    for cells in (16_385, 16 * MIB):
        assert "line 2: the row has more than 16384 cells" in csv(2, cells).error


# Formats


def avro_record(name, **field):
    return {"type": "record", "name": name, "fields": [{"name": "a", **field}]}


def test_the_size_of_an_avro_decimal(search, save):
    schema = save("s.avsc", {"type": "bytes", "logicalType": "decimal", "precision": 2500})
    fits, past = (search(varint(n) + b"\1" * n, "--value-schema", schema) for n in (1024, 1025))
    assert (note(fits), fits.values) == (None, [str(int.from_bytes(b"\1" * 1024))])
    assert "decimal" in note(past)


def test_what_an_avro_value_expands_to(search, save):
    schema = save("s.avsc", {"type": "array", "items": "null"})

    def nulls(size):
        return search(varint(size // len("null,")) + b"\0", "--value-schema", schema)

    assert note(nulls(8 * MIB)) is None
    assert note(nulls(8 * MIB + KIB))


def test_the_depth_of_an_avro_schema(search, save):
    def arrays(depth):
        schema = nested('{"type":"array","items":', '"int"', "}", depth)
        return search(b"\0", "--value-schema", save("s.avsc", schema))

    assert arrays(256).values == [[]]
    assert "more than 256 deep" in arrays(257).error


def test_the_size_of_an_avro_default(check, save):
    def with_values(count):
        """The array is one of them."""
        kind = {"type": "array", "items": "int"}
        schema = avro_record("R", type=kind, default=[0] * (count - 1))
        return check("{}", "--value-schema", save("s.avsc", schema))

    assert with_values(100_000).status == 0
    assert "default is too large" in with_values(100_001).error


def test_the_depth_of_a_protobuf_message(search, check, save):
    schema = ["--value-schema", save("s.proto", 'syntax = "proto3"; message M { M a = 1; }')]

    def inside(depth):
        data = b""
        for _ in range(depth):
            data = b"\n" + wire.uvarint(len(data)) + data
        return data

    assert note(search(inside(100), *schema)) is None
    assert "100" in note(search(inside(101), *schema))
    assert check(nested('{"a":', "{}", "}", 100), *schema).status == 0
    assert "100" in check(nested('{"a":', "{}", "}", 101), *schema).error


def test_what_a_protobuf_message_expands_to(search, save):
    name = "n" * 1000
    text = f'syntax = "proto3"; message M {{ repeated E a = 1; }} message E {{ int32 {name} = 1; }}'
    # An empty element takes two bytes, which allow 64 of its text.
    most = 32 * MIB // (len(f'"{name}":0') - 64)

    def elements(count):
        return search(b"\n\0" * count, "--value-schema", save("s.proto", text))

    assert note(elements(most - 100)) is None
    assert note(elements(most + 100))


@pytest.fixture
def validate(check, registry, topic):
    def run(schema, text):
        registry.register(f"{topic}-value", json.dumps(schema), "JSON")
        return check(text, "--registry", registry.url)

    return run


def test_json_schemas_inside_each_other(validate):
    schema = {"type": "array", "items": {"$ref": "#"}}
    assert validate(schema, nested("[", "", "]", 400)).status == 0
    assert "schemas deep" in validate(schema, nested("[", "", "]", 402)).error


def test_the_steps_of_a_json_schema(validate):
    def doubling(times):
        """Each level takes three steps: itself and its two references."""
        levels = {f"{n}": {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(times)}
        return {"$ref": "#/$defs/0", "$defs": levels | {f"{times}": {"minimum": 0}}}

    assert validate(doubling(19), "1").status == 0
    assert "steps" in validate(doubling(22), "1").error


def test_the_number_of_json_schemas(cap, validate):
    cap(1024)
    assert validate({"anyOf": [{}] * 499_999}, "1").status == 0
    assert "more than 500000 schemas" in validate({"anyOf": [{}] * 500_000}, "1").error


def test_the_digits_of_multiple_of(validate):
    fits, past = int("7" * 37), int("7" * 38)
    assert validate({"multipleOf": fits}, str(2 * fits)).status == 0
    assert "multiple" in validate({"multipleOf": fits}, str(2 * fits + 1)).error
    assert "at most 37" in validate({"multipleOf": past}, str(past)).error
