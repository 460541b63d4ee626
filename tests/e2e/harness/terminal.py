"""A pseudo-terminal, for what the binary does only when a person is watching."""

import contextlib
import os
import pty
import termios
import tty
from concurrent.futures import ThreadPoolExecutor


def on_terminal(run, *args, streams=("stdout",), meanwhile=None, **options):
    """Run a Sluice or Reader with these streams on a terminal. Return its result and the screen.

    `meanwhile` is called during the run, with the screen as a bytearray that goes on growing.
    """
    screen, device = pty.openpty()
    tty.setraw(device)
    termios.tcsetwinsize(device, (40, 160))
    shown = bytearray()
    with ThreadPoolExecutor() as pool:
        drained = pool.submit(drain, screen, shown)
        try:
            running = run.start(*args, **dict.fromkeys(streams, device), **options)
        finally:
            os.close(device)
        try:
            if meanwhile:
                meanwhile(shown)
            return running.finish(), drained.result().decode()
        finally:
            running.process.kill()


def drain(screen, shown):
    # Linux reports the closing of the other side as an error.
    with open(screen, "rb", buffering=0) as source, contextlib.suppress(OSError):
        while data := source.read(1 << 16):
            shown += data
    return shown
