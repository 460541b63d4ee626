"""MessagePack against its public suite and Python, and __consumer_offsets against Java."""

import json
import os
import random
import sys
from base64 import b64decode, b64encode, urlsafe_b64decode
from datetime import datetime, timedelta
from pathlib import Path

import msgpack
import pytest

from localkafka import ROOT
from localkafka.java import JARS
from test_wire import java, parsed, run

DRIVER = ROOT / "build" / "bin" / "driver_serde_convert"
SUITES = Path(os.environ.get("SLUICE_SUITES") or ROOT.parent / "shared" / "suites")


def base64(data):
    return b64encode(data).decode()


def read(serde, records):
    """What the serde makes of each (key, value)."""
    lines = [f"read {base64(key)} {base64(value)}" for key, value in records]
    return parsed(run(DRIVER, serde, lines=lines))


def unpack(encodings):
    values = [value for _, value in read("msgpack", [(b"", data) for data in encodings])]
    assert [value["note"] for value in values] == [""] * len(encodings)
    return [json.loads(value["text"]) for value in values]


def pack(values):
    lines = [f"write {base64(json.dumps(value).encode())}" for value in values]
    return [b64decode(data) for data in parsed(run(DRIVER, "msgpack", lines=lines))]


def unhex(text):
    return bytes.fromhex(text.replace("-", ""))


@pytest.fixture(scope="module")
def suite():
    path = SUITES / "msgpack" / "msgpack-test-suite.json"
    if not path.exists():
        pytest.skip("the MessagePack suite is absent")
    return [case for group in json.loads(path.read_bytes()).values() for case in group]


def iso(seconds, nanoseconds):
    # Python has no year 0, and the calendar repeats every 400 years.
    cycles = int(seconds < 0)
    time = datetime(1970 + 400 * cycles, 1, 1) + timedelta(seconds=seconds)
    fraction = f".{nanoseconds:09}" if nanoseconds else ""
    return f"{time.year - 400 * cycles:04}-{time:%m-%dT%H:%M:%S}{fraction}Z"


def shown(case):
    match case:
        case {"bignum": digits}:
            return int(digits)
        case {"binary": data}:
            return base64(unhex(data))
        case {"timestamp": time}:
            return iso(*time)
        case {"ext": [kind, data]}:
            return {"type": kind, "data": base64(unhex(data))}
    (value,) = (value for name, value in case.items() if name != "msgpack")
    return value


def test_every_encoding_in_the_suite_decodes(suite):
    pairs = [(unhex(data), shown(case)) for case in suite for data in case["msgpack"]]
    assert len(pairs) >= 233
    assert unpack([data for data, _ in pairs]) == [value for _, value in pairs]


def test_every_json_value_in_the_suite_encodes_to_a_listed_form(suite):
    cases = [case for case in suite if not case.keys() & {"binary", "timestamp", "ext"}]
    assert len(cases) >= 56
    for case, data in zip(cases, pack(map(shown, cases)), strict=True):
        assert data.hex("-") in case["msgpack"]


def document(dice, depth):
    def text():
        return "".join(dice.choices('ab"\\\n\0è字🍺', k=dice.choice([0, 3, 31, 32, 300])))

    size = dice.choice([0, 2, 15, 16])
    scalars = [
        lambda: dice.choice([None, True, False]),
        lambda: dice.getrandbits(dice.randint(1, 64)),
        lambda: -dice.getrandbits(dice.randint(1, 63)),
        lambda: dice.uniform(-1, 1) * 10.0 ** dice.randint(-30, 30),
        text,
    ]
    containers = [
        lambda: [document(dice, depth - 1) for _ in range(size)],
        lambda: {text(): document(dice, depth - 1) for _ in range(size)},
    ]
    return dice.choice(scalars + containers * depth)()


def test_msgpack_agrees_with_python_both_ways():
    dice = random.Random(4)
    values = [document(dice, 2) for _ in range(300)] + ["a" * 70_000, [0] * 70_000]
    theirs = [msgpack.packb(value) for value in values]
    assert pack(values) == theirs
    assert json.dumps(unpack(theirs)) == json.dumps(values)


def test_the_table_of_records_is_the_one_in_the_jars():
    (coordinator,) = JARS.glob("kafka-group-coordinator-[0-9]*.jar")
    (clients,) = JARS.glob("kafka-clients-*.jar")
    reduced = run(sys.executable, ROOT / "tools" / "reduce_records.py", coordinator, clients)
    assert reduced == (ROOT / "src/formats/serde/consumer_offsets.txt").read_text().splitlines()


def is_default(theirs):
    if isinstance(theirs, dict):
        return all(map(is_default, theirs.values()))
    return theirs in (None, 0, -1, "", [], "0" * 32)


def check(ours, theirs, name=""):
    """Compare with MessagePeer's dump, which has every field, and hex for all text and bytes."""
    if isinstance(ours, dict):
        fields = {name.replace("_", ""): value for name, value in ours.items()}
        if "groupid" in theirs:
            fields["groupid"] = fields.pop("group")
        for field, value in fields.items():
            check(value, theirs[field], field)
        assert all(is_default(theirs[field]) for field in theirs.keys() - {*fields, "unknowntags"})
    elif isinstance(ours, list):
        for pair in zip(ours, theirs, strict=True):
            check(*pair)
    elif name == "topicid":
        assert urlsafe_b64decode(ours + "==").hex() == theirs
    elif isinstance(ours, str):
        assert ours == base64(unhex(theirs)) or ours.encode().hex() == theirs
    elif name == "port":
        assert ours == theirs % 65536
    else:
        # A consumer's empty subscription is null.
        assert ours == theirs or (ours, theirs, name) == (None, "", "metadata")


def test_every_record_that_java_writes_is_read():
    records = parsed(java("MessagePeer", "records"))
    assert {record["type"] for record in records} >= set(range(24)) - {9, 18}
    decoded = read("consumer-offsets", [map(unhex, record["bytes"]) for record in records])
    for record, sides in zip(records, decoded, strict=True):
        key, value = (json.loads(side["text"]) for side in sides)
        del key["type"]
        check([key, value], record["fields"])
        assert not any("unread" in side["note"] for side in sides)
