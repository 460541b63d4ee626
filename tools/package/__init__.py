"""Turns the release build into files that need nothing of the machine that built them."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGING = ROOT / "packaging"


class PackageError(Exception):
    """Why there is no package."""


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise PackageError(f"{command[0]} failed: {done.stdout}{done.stderr}")
    return done.stdout
