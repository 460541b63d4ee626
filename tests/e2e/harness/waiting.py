"""Waiting for a condition, so that no test sleeps for a guessed time."""

import time

# How long anything may take before it counts as a hang. Generous, for a busy machine.
PATIENCE = 60


def wait_until(condition, what, seconds=PATIENCE):
    """Return the condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result
