"""What the tests of limits share. A test module takes a fixture with `cap = limits.cap`."""

import contextlib
import os
import shutil
import time

import pytest

from harness.waiting import PATIENCE

KIB, MIB = 1 << 10, 1 << 20
# Each thread's stack counts towards the cap, and there are some for each core.
STACK = 8 * MIB


@pytest.fixture(autouse=True)
def cap(sluice):
    """`cap(mebibytes)` changes the cap for later runs. The harness limits the time that passes."""

    def change(mebibytes, *more):
        data = mebibytes * MIB + 4 * STACK * os.cpu_count()
        limits = [f"--data={data}", f"--stack={STACK}", f"--cpu={PATIENCE}", "--core=0"]
        sluice.launcher = [shutil.which("prlimit"), *limits, *more]

    change(384)
    return change


@pytest.fixture(scope="module")
def topic(kafka):
    """Tests only read it, or write to it in a dry run."""
    return kafka.topic("oak")


@contextlib.contextmanager
def no_sooner_than(seconds):
    """Around all of a wait that a limit ends. A busy machine can only make it longer."""
    began = time.monotonic()
    yield
    # Timers count in whole milliseconds.
    assert time.monotonic() - began > seconds - 0.01
