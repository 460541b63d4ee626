"""What the end-to-end tests are written with. conftest.py hands these out as fixtures."""

from harness.kafka import Kafka, Record, Topic, unique
from harness.proxy import Proxy
from harness.relay import Relay
from harness.scripts import Export
from harness.server import Api, Server
from harness.sluice import FETCHERS, Reader, Result, Running, Sluice
from harness.waiting import wait_until

__all__ = [
    "FETCHERS",
    "Api",
    "Export",
    "Kafka",
    "Proxy",
    "Reader",
    "Record",
    "Relay",
    "Result",
    "Running",
    "Server",
    "Sluice",
    "Topic",
    "unique",
    "wait_until",
]
