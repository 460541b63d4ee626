"""Messages and record batches, against the bytes that the Java client writes and reads."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from localkafka import ROOT, java_command
from localkafka.java import JARS

DRIVER = ROOT / "build" / "bin" / "driver_protocol_codec"
TABLE = ROOT / "src" / "kafka" / "protocol" / "messages.txt"


def run(*command, lines=()):
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def java(program, *args, lines=()):
    return run(*java_command(str(Path(__file__).with_name(f"{program}.java")), *args), lines=lines)


def parsed(lines):
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def messages():
    """Pairs of what Java wrote and what the driver made of it."""
    theirs = parsed(java("MessagePeer"))
    lines = ["{side} {key} {version} {bytes}".format(**message) for message in theirs]
    return list(zip(theirs, parsed(run(DRIVER, lines=lines)), strict=True))


@pytest.fixture(scope="module")
def batches():
    """Java's bytes, the driver's reading of them, Java's, and Java's reading of the driver's."""
    written = java("BatchPeer", "write")
    ours = parsed(run(DRIVER, lines=[f"batch 0 0 {batch}" for batch in written]))
    read = parsed(java("BatchPeer", "read", lines=written + [batch["bytes"] for batch in ours]))
    return list(zip(written, ours, read[: len(ours)], read[len(ours) :], strict=True))


def name(message):
    return "{side} {key} v{version}".format(**message)


def test_the_table_is_the_one_in_the_jar():
    (jar,) = JARS.glob("kafka-clients-*.jar")
    reduced = run(sys.executable, ROOT / "tools" / "reduce_messages.py", jar)
    assert reduced == TABLE.read_text().splitlines()


def test_every_version_in_the_table_is_checked(messages):
    listed = set()
    for words in map(str.split, TABLE.read_text().splitlines()):
        if words[:1] == ["api"]:
            bounds = [int(version) for version in words[3].split("-")]
            listed |= {(int(words[2]), version) for version in range(bounds[0], bounds[-1] + 1)}
    assert {(theirs["key"], theirs["version"]) for theirs, _ in messages} == listed


@pytest.mark.parametrize("part", ["header", "body", "bytes"])
def test_messages_decode_to_javas_values_and_encode_to_its_bytes(messages, part):
    for theirs, ours in messages:
        assert ours[part] == theirs[part], name(theirs)


def test_a_message_that_is_cut_short_is_refused(messages):
    assert [name(theirs) for theirs, ours in messages if ours["acceptedCuts"]] == []


def test_batches_hold_what_java_finds_in_them(batches):
    for _, ours, theirs, _ in batches:
        assert {key: ours[key] for key in theirs} == theirs
    assert {theirs["codec"] for _, _, theirs, _ in batches} == {0, 1, 2, 3, 4}
    assert {theirs["marker"] for _, _, theirs, _ in batches} == {"none", "abort", "commit"}


def test_java_reads_the_batches_that_we_write(batches):
    for _, _, theirs, read_back in batches:
        assert read_back == theirs


def test_plain_batches_are_written_byte_for_byte_as_java_does(batches):
    # Under log-append time, reading hides the producer's own timestamps.
    plain = [each for each in batches if each[1]["codec"] == 0 and not each[1]["logAppendTime"]]
    assert len(plain) > 5
    for written, ours, _, _ in plain:
        assert ours["bytes"] == written


def test_old_formats_hold_what_java_finds_in_them():
    theirs = parsed(java("BatchPeer", "old"))
    ours = parsed(run(DRIVER, lines=[f"old 0 0 {each['bytes']}" for each in theirs]))
    assert [len(each["records"]) for each in ours] == [50] * 8
    assert [each["records"] for each in ours] == [each["records"] for each in theirs]
