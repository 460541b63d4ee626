"""Running `sluice serve`, for the demo and the benchmark."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PATIENCE_SECONDS = 60


class ServeError(Exception):
    pass


@dataclass(frozen=True)
class Running:
    url: str
    process: subprocess.Popen[bytes]
    config: Path
    log: Path


@contextmanager
def serve(binary: Path, folder: Path, settings: Mapping[str, object]) -> Iterator[Running]:
    """Its configuration file and its log go in `folder`."""
    config, log = folder / "sluice.yaml", folder / "sluice.log"
    config.write_text(json.dumps(settings, indent=2))
    with (
        log.open("wb") as errors,
        subprocess.Popen([binary, "serve", "--config", config], stderr=errors) as process,
    ):
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not (ready := re.search(r"listening on (\S+)\n", log.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise ServeError(f"the server did not start\n{log.read_text()}")
                time.sleep(0.02)
            yield Running(ready[1], process, config, log)
        finally:
            process.terminate()
