"""What a process holds, from /proc."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

POOLS = {"sluice-filter", "sluice-dial"}


def usage(pid: int) -> dict[str, int]:
    """Memory leaves mapped files out, and children include zombies."""
    folder = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    threads = _look_at(folder / "task", lambda task: (task / "comm").read_text().strip())
    files = _look_at(folder / "fd", lambda link: link.readlink().name)
    pooled = sum(name in POOLS for name in threads)
    of_store = sum(name.startswith("sluice.db") for name in files)
    parents = _look_at(Path("/proc"), lambda other: _stat(other)[1])
    return {
        "memory": sum(int(status[name].split()[0]) for name in ("RssAnon", "VmSwap")) * 1024,
        "descriptors": len(files) - of_store,
        "threads": len(threads) - pooled,
        "children": parents.count(str(pid)),
        "pooled descriptors": of_store,
        "pooled threads": pooled,
    }


def cpu_seconds(pid: int) -> float:
    """With those of the children that have ended."""
    return sum(map(int, _stat(Path(f"/proc/{pid}"))[11:15])) / os.sysconf("SC_CLK_TCK")


def _stat(folder: Path) -> list[str]:
    """The fields after the command's name."""
    return (folder / "stat").read_text(errors="replace").rpartition(")")[2].split()


def _look_at(folder: Path, look: Callable[[Path], str]) -> list[str]:
    """At each numbered entry that is still there by then."""
    found = []
    for name in filter(str.isdigit, os.listdir(folder)):
        with contextlib.suppress(OSError, IndexError):
            found.append(look(folder / name))
    return found
