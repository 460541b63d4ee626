"""Lets a test that is marked `alone` have the machine to itself when pytest has several workers."""

import fcntl
import os

import pytest

from localkafka import ROOT


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if "PYTEST_XDIST_WORKER" not in os.environ:
        return (yield)
    state = ROOT / ".dev"
    with (state / "tests-running.lock").open("w") as running:
        # A test that waits holds this one, so the other workers cannot keep overtaking it.
        with (state / "tests-waiting.lock").open("w") as waiting:
            fcntl.flock(waiting, fcntl.LOCK_EX)
            fcntl.flock(
                running, fcntl.LOCK_EX if item.get_closest_marker("alone") else fcntl.LOCK_SH
            )
        return (yield)
