"""What the end-to-end tests are written with. conftest.py hands these out as fixtures."""

from harness.kafka import Kafka, Record, Topic, unique
from harness.sluice import Reader, Result, Running, Sluice
from harness.waiting import wait_until

__all__ = [
    "Kafka",
    "Reader",
    "Record",
    "Result",
    "Running",
    "Sluice",
    "Topic",
    "unique",
    "wait_until",
]
