"""The threads that make the load, and what they count."""

import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from soak.checks import SoakError, delivery_faults
from soak.topics import Topic, Wanted

PATIENCE_SECONDS = 120


@dataclass
class Tail:
    """A reader that is to get each wanted record of a topic, from the first to the last."""

    name: str
    topic: Topic
    wanted: Wanted
    seen: list[int] = field(default_factory=list)

    def faults(self) -> list[str]:
        found = delivery_faults(self.seen[:], self.topic.kept(self.wanted), ())
        return [f"{self.name}: {fault}" for fault in found]


class Crew:
    """Threads that stop together. Whatever one raises is added to `faults`."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.counts: Counter[str] = Counter()
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._threads: list[threading.Thread] = []

    def start(self, name: str, work: Callable[..., None], *args: object) -> None:
        """Call `work(crew, *args)`."""

        def guarded() -> None:
            try:
                work(self, *args)
            except SoakError as error:
                self.faults.append(f"{name}: {error}")
            except Exception:
                self.faults.append(f"{name}: {traceback.format_exc()}")

        self._threads.append(threading.Thread(target=guarded, name=name, daemon=True))
        self._threads[-1].start()

    def goes_on(self, after: float = 0) -> bool:
        return not self._stopping.wait(after)

    def count(self, what: str, amount: int = 1) -> None:
        with self._lock:
            self.counts[what] += amount

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._threads:
            thread = self._threads.pop()
            thread.join(max(0, deadline - time.monotonic()))
            if thread.is_alive():
                self.faults.append(f"{thread.name} hangs")
