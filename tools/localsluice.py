"""Running `sluice serve` and `sluice proxy`, for the demo and the benchmark."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

PATIENCE_SECONDS = 60


class ServeError(Exception):
    pass


@dataclass(frozen=True)
class Running:
    # The server's URL, or the proxy's HOST:PORT.
    url: str
    process: subprocess.Popen[bytes]
    config: Path
    log: Path


def serve(
    binary: Path, folder: Path, settings: Mapping[str, object]
) -> AbstractContextManager[Running]:
    """Its configuration file and its log go in `folder`."""
    return _run([binary, "serve"], folder / "sluice", settings, r"listening on (\S+)\n")


def proxy(
    binary: Path, folder: Path, settings: Mapping[str, object]
) -> AbstractContextManager[Running]:
    """The same for the proxy. It gives the address of the first listener."""
    ready = r"(?s)listener \S+ is on ([^\s,]+).*the proxy is running"
    return _run([binary, "proxy"], folder / "proxy", settings, ready)


@contextmanager
def _run(
    command: list[Path | str], stem: Path, settings: Mapping[str, object], ready_line: str
) -> Iterator[Running]:
    config, log = stem.with_suffix(".yaml"), stem.with_suffix(".log")
    config.write_text(json.dumps(settings, indent=2))
    with (
        log.open("wb") as errors,
        subprocess.Popen([*command, "--config", config], stderr=errors) as process,
    ):
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not (ready := re.search(ready_line, log.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise ServeError(f"sluice {command[1]} did not start\n{log.read_text()}")
                time.sleep(0.02)
            yield Running(ready[1], process, config, log)
        finally:
            process.terminate()
