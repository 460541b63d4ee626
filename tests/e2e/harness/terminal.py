"""A pseudo-terminal, for what the binary does only when a person is watching."""

import contextlib
import os
import pty
import termios
import tty
from concurrent.futures import ThreadPoolExecutor


def on_terminal(run, *args, streams=("stdout",), **options):
    """Run a Sluice or Reader with these streams on a terminal. Return its result and the screen."""
    screen, device = pty.openpty()
    tty.setraw(device)
    termios.tcsetwinsize(device, (40, 160))
    with ThreadPoolExecutor() as pool:
        shown = pool.submit(drain, screen)
        try:
            running = run.start(*args, **dict.fromkeys(streams, device), **options)
        finally:
            os.close(device)
        try:
            return running.finish(), shown.result().decode()
        finally:
            running.process.kill()


def drain(screen):
    shown = b""
    # Linux reports the closing of the other side as an error.
    with open(screen, "rb", buffering=0) as source, contextlib.suppress(OSError):
        while data := source.read(1 << 16):
            shown += data
    return shown
