"""Running the programs in Kafka's jars, and other helper programs."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JARS = ROOT / ".dev" / "jars"

# These trade peak speed for a quick start.
QUICK_JVM = (
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Xmx512m",
)


class KafkaError(Exception):
    """The local Kafka could not be set up, started or stopped."""


def java_command(main: str, *args: str | Path, jvm: Sequence[str] = QUICK_JVM) -> list[str]:
    """The command that runs a class from the jars, logging only warnings."""
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", *jvm, quiet, "-cp", str(JARS / "*"), main, *map(str, args)]


def run(command: Sequence[str | Path], folder: Path) -> None:
    """Run a set-up step in a folder, showing its output only if it fails."""
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise KafkaError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
