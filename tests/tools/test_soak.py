"""The soak's checks find each kind of fault, and pass what is sound."""

import random
import subprocess
import sys

import pytest

from soak.checks import MIB, SoakError, Trend, delivery_faults, growth_faults, reached
from soak.crew import Crew, Tail
from soak.topics import Topic, is_failed, number_in
from soak.usage import usage


@pytest.mark.parametrize(
    ("seen", "faults"),
    [
        ([0, 1, 2, 3, 4, 5], []),
        ([2, 5, 1, 4, 0, 3, 6], []),
        ([0, 1, 2, 4, 5], ["1 lost, from record 3"]),
        ([], ["6 lost, from record 0"]),
        ([0, 1, 2, 3, 1, 4, 5], ["1 repeated, from record 1"]),
        ([3, 1, 2, 0, 4, 5], ["1 out of order, from record 0"]),
        ([0, 1, 2, 3, 4, 5, 7], ["1 not to be shown, from record 7"]),
    ],
)
def test_a_reader_gets_what_it_is_owed_once_and_in_each_partitions_order(seen, faults):
    assert delivery_faults(seen, owed=range(6), allowed={6}) == faults


def test_a_read_that_stops_early_still_owes_what_it_went_past():
    assert reached([0, 6, 1], range(9)) == {0, 3, 6, 1}


def test_a_tail_is_owed_the_wanted_records_that_were_kept():
    topic = Topic("t")
    for _ in range(11):
        number = topic.take_number()
        topic.settle(number, kept=number != 5)
    assert Tail("view", topic, is_failed, [10, 0]).faults() == []
    assert Tail("view", topic, is_failed, [0, 1, 5]).faults() == [
        "view: 1 lost, from record 10",
        "view: 2 not to be shown, from record 1",
    ]


@pytest.mark.parametrize("schema_id", [None, 7], ids=["json", "avro"])
def test_a_record_has_to_be_masked_and_otherwise_whole(schema_id):
    topic = Topic("t", schema_id)
    record = topic.decode(topic.encode(12))
    assert number_in(record, masked=False) == number_in(record | {"secret": "***"}) == 12
    with pytest.raises(SoakError, match="unmasked"):
        number_in(record)
    with pytest.raises(SoakError, match="changed"):
        number_in(record | {"secret": "***", "note": ""})


@pytest.mark.parametrize(
    ("name", "level", "leak"),
    [
        ("memory", 40 * MIB, MIB / 20),
        ("descriptors", 40, 1 / 60),
        ("threads", 20, 1 / 60),
        ("children", 2, 1 / 60),
        ("pooled threads", 30, 1 / 10),
    ],
)
def test_a_steady_leak_is_growth_and_a_warm_up_or_a_burst_is_not(name, level, leak):
    def faults(each_second):
        chance = random.Random(1)
        bursts = (chance.choice([1, 1, 1.5]) for _ in range(720))
        samples = [min(n / 200, 1) * level * by + n * each_second for n, by in enumerate(bursts)]
        return growth_faults({name: Trend.of(samples)})

    assert faults(0) == []
    (fault,) = faults(leak)
    assert fault.startswith(name)


def test_what_a_thread_raises_is_a_fault():
    crew = Crew()
    crew.start("careless", lambda _: 1 / 0)
    crew.stop()
    (fault,) = crew.faults
    assert fault.startswith("careless: ") and "ZeroDivisionError" in fault


def test_usage_sees_what_a_process_takes():
    program = """
import os, threading
print(flush=True); input()
held = b"x" * (32 << 20), os.pipe(), os.fork() or os._exit(0)
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(flush=True); input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as child:
        samples = []
        for _ in range(2):
            child.stdout.readline()
            samples.append(usage(child.pid))
            child.stdin.write(b"\n")
    more = {name: samples[1][name] - before for name, before in samples[0].items()}
    assert more["memory"] > 30 * MIB
    assert (more["descriptors"], more["threads"], more["children"]) == (2, 1, 1)
