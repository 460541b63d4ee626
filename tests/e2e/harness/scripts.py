"""Running scripts on an export, which needs no broker, and finding their workers."""

import contextlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from harness.kafka import Record, unique

TIMESTAMP = 1_760_000_000_119


def export_lines(*records):
    """Records of text, or bare values, as the members of an export's lines."""
    ends = {}
    for item in records:
        record = item if isinstance(item, Record) else Record(item)
        offset = ends[record.partition] = ends.get(record.partition, -1) + 1
        yield {
            "format": 1,
            "topic": "t",
            "partition": record.partition,
            "offset": offset,
            "timestamp": record.timestamp or TIMESTAMP,
            "key": record.key,
            "value": record.value,
            "headers": [{"name": name, "value": value} for name, value in record.headers or []],
        }


class Export:
    """`export(script, *flags)` and `export.start(...)` search these records."""

    def __init__(self, sluice, folder, *records):
        self._sluice = sluice
        self._path = folder / f"{unique('export')}.jsonl"
        self._path.write_text("".join(json.dumps(line) + "\n" for line in export_lines(*records)))

    def __call__(self, script, *flags):
        return self.start(script, *flags).finish()

    def start(self, script, *flags, **options):
        search = ["--file", self._path, "--stats", "--script", script]
        return self._sluice.start("read", *search, *flags, **options)


@dataclass(frozen=True)
class Process:
    pid: int

    @property
    def folder(self):
        return Path(f"/proc/{self.pid}")

    @property
    def status(self):
        lines = (self.folder / "status").read_text().splitlines()
        return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}

    @property
    def cpu_seconds(self):
        user, system = (self.folder / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def has_ended(self):
        """An orphan stays a zombie where nothing reaps it, as in some containers."""
        try:
            return self.status["State"][0] in "ZX"
        except (FileNotFoundError, ProcessLookupError):
            return True


def workers(running):
    """The children of a run."""
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            if Process(int(name)).status["PPid"] == str(running.process.pid):
                found.append(Process(int(name)))
    return found
