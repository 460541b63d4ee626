"""The browser, and the marker `alone`, which gives a test the machine to itself."""

import fcntl
import os

import pytest

import chromium
from localkafka import ROOT


@pytest.fixture(scope="session")
def browser():
    """Chromium. From here on the main thread has an event loop, so `asyncio.run` needs another."""
    if not chromium.find():
        pytest.skip("chromium is not installed")
    # A test's page is too short-lived to repay optimising its scripts.
    with chromium.launch("--js-flags=--max-opt=1", "--in-process-gpu") as running:
        yield running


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
