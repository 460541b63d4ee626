"""kcat behind the commands of tests/clients/README.md, as far as its command line allows.

It cannot set a timestamp, write an empty key or value, or end a transaction any way but by a
commit. Its headers are text without commas. `until` means the end of each partition, and the
offsets that it gives are positions, in a group too.
"""

import base64
import contextlib
import itertools
import os
import re
import signal
import subprocess
import threading

from harness.waiting import PATIENCE

# The lengths come first, as keys and values may hold any byte. That of a null is -1.
FORMAT = r"%p %o %T %K %S %h\n%k%s"


def raw(text):
    return base64.b64decode(text or "")


def text_of(data):
    return base64.b64encode(data).decode()


def settings(pairs):
    return [word for name, value in pairs.items() for word in ("-X", f"{name}={value}")]


def errors_in(log):
    return [("error", line) for line in re.findall(r"% ERROR: (.*)", log)]


def records_in(output):
    while line := output.readline():
        *numbers, headers = line[:-1].split(b" ", 5)
        partition, offset, timestamp, *sizes = map(int, numbers)
        key, value = (None if size < 0 else text_of(output.read(size)) for size in sizes)
        pairs = (each.partition(b"=") for each in headers.split(b",") if each)
        named = [
            {"name": name.decode(), "value": None if text == b"NULL" else text_of(text)}
            for name, _, text in pairs
        ]
        place = {"partition": partition, "offset": offset, "timestamp": timestamp}
        yield place | {"key": key, "value": value, "headers": named}


class Kcat:
    def __init__(self, prefix, log):
        self._program = [*prefix, "kcat"]
        self._log = log
        self._process = None

    def run(self, command):
        return {"produce": self._produce, "consume": self._consume}[command["op"]](command)

    def close(self):
        if self._process and self._process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    @contextlib.contextmanager
    def _started(self, arguments, seconds):
        with self._log.open("wb") as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            self._process = subprocess.Popen([*self._program, *arguments], process_group=0, **pipes)
        limit = threading.Timer(seconds, self.close)
        limit.start()
        try:
            with self._process:
                yield self._process
        finally:
            limit.cancel()

    def _ending(self):
        errors = errors_in(log := self._log.read_text())
        if self._process.returncode == -signal.SIGKILL:
            return [*errors, ("timed_out", True)]
        failed = self._process.returncode and not errors and "% Delivery failed" not in log
        return [("error", log)] if failed else errors

    def _produce(self, command):
        own = {"enable.idempotence": command["idempotent"], "linger.ms": 100}
        if transaction := command["transaction"]:
            assert transaction["commit"] and not transaction["consumed"]
            own["transactional.id"] = transaction["id"]
        # One run writes to one partition, and gives all of its records the same headers.
        runs = itertools.groupby(command["records"], lambda r: (r["partition"], r["headers"]))
        for (partition, headers), records in runs:
            pairs = [(raw(record["key"]), raw(record["value"])) for record in records]
            used = set(b"".join(itertools.chain(*pairs)))
            middle, end, *_ = (bytes([byte]) for byte in range(1, 32) if byte not in used)
            arguments = ["-P", "-b", command["brokers"], "-t", command["topic"], f"-p{partition}"]
            arguments += ["-z", command["codec"], "-K", middle, "-D", end, "-Z", "-vvv"]
            for header in headers:
                value = b"" if header["value"] is None else b"=" + raw(header["value"])
                arguments += ["-H", header["name"].encode() + value]
            with self._started(arguments + settings(own), PATIENCE) as process:
                process.communicate(b"".join(key + middle + value + end for key, value in pairs))
            report = r"% Message delivered .*\(offset (\d+)\)|% Delivery failed for message: (.*)"
            for offset, error in re.findall(report, self._log.read_text()):
                place = offset and {"partition": partition, "offset": int(offset)}
                yield "result", place or {"error": error}
            yield from self._ending()

    def _consume(self, command):
        topic, start = command["topic"], command["start"]
        own = {
            "auto.offset.reset": "earliest",
            "isolation.level": command["isolation"],
            "max.partition.fetch.bytes": command["fetch_bytes"],
            "check.crcs": "true",
        }
        arguments = ["-b", command["brokers"], "-u", "-f", FORMAT, *settings(own)]
        arguments += ["-e"] if command["until"] else ["-c", str(command["count"])]
        if command["group"]:
            arguments += ["-G", command["group"], topic]
        else:
            (offset,) = set(start.values())
            arguments += ["-C", "-t", topic, "-o", str(offset)]
            arguments += [f"-p{partition}" for partition in start if len(start) == 1]
        positions = {}
        with self._started(arguments, command["seconds"]) as process:
            for record in records_in(process.stdout):
                positions[record["partition"]] = record["offset"] + 1
                yield "record", record
        ends = re.findall(r"Reached end of .* \[(\d+)\] at offset (\d+)", self._log.read_text())
        for partition, end in ends:
            positions[int(partition)] = max(int(end), positions.get(int(partition), 0))
        yield "offsets", positions
        yield from self._ending()
