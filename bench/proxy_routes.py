"""The ways to a broker that the proxy's part compares."""

import csv
import re
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import localsluice
from contenders import SLUICE
from localkafka import ROOT, free_port
from measure import BenchError
from proxy_load import PATIENCE

# Room for the idle connections and the load. All else is as HAProxy has it by default.
HAPROXY = """
global
  maxconn 1100
defaults
  mode tcp
  timeout connect 10s
  timeout client 10m
  timeout server 10m
listen kafka
  bind {address}
  server broker {broker}
listen counts
  bind {counts}
  mode http
  stats uri /
"""


@dataclass(frozen=True)
class Middle:
    """A proxy's process."""

    address: str
    pid: int
    # By its own count, the bytes from clients and to them.
    traffic: Callable[[], tuple[int, int]]


def page(url: str) -> str:
    without_proxies = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxies.open(url, timeout=PATIENCE) as answer:
        return str(answer.read().decode())


def eventually(holds: Callable[[], bool], failure: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            raise BenchError(failure())
        time.sleep(0.05)


def haproxy_version() -> str:
    return subprocess.check_output(["haproxy", "-v"], text=True).split()[2]


@contextmanager
def haproxy(broker: str, folder: Path) -> Iterator[Middle]:
    address, counts = (f"127.0.0.1:{free_port()}" for _ in range(2))
    config = folder / "haproxy.cfg"
    config.write_text(HAPROXY.format(address=address, broker=broker, counts=counts))

    def traffic() -> tuple[int, int]:
        rows = csv.DictReader(page(f"http://{counts}/;csv").splitlines())
        row = next(r for r in rows if (r["# pxname"], r["svname"]) == ("kafka", "FRONTEND"))
        return int(row["bin"]), int(row["bout"])

    def is_ready() -> bool:
        if process.poll() is not None:
            raise BenchError(f"HAProxy ended with status {process.returncode}")
        try:
            traffic()
        except OSError:
            return False
        return True

    with subprocess.Popen(["haproxy", "-db", "-f", config]) as process:
        try:
            eventually(is_ready, lambda: "HAProxy did not start")
            yield Middle(address, process.pid, traffic)
        finally:
            process.terminate()


@contextmanager
def sluice(broker: str, node: int, folder: Path, binary: str = SLUICE) -> Iterator[Middle]:
    """At the port of the node, where a client would be sent."""
    metrics = f"127.0.0.1:{free_port()}"
    listener = {"name": "bench", "cluster": "main", "listen": "127.0.0.1:0"}
    settings = {
        "clusters": {"main": {"bootstrap": broker}},
        "proxy": {"metrics": metrics, "listeners": [listener]},
    }

    def traffic() -> tuple[int, int]:
        pattern = r'bytes_total\{.*direction="(\w+)".*\} (\d+)'
        found = dict(re.findall(pattern, page(f"http://{metrics}/metrics")))
        return int(found["from_client"]), int(found["to_client"])

    with localsluice.proxy(ROOT / binary, folder, settings) as running:
        host, _, port = running.url.rpartition(":")
        yield Middle(f"{host}:{int(port) + 1 + node}", running.process.pid, traffic)
