"""Fail when JUnit reports hold a skipped test.

Usage: check_skips.py REPORT...

There are two excuses. One is a public suite that is not on this machine: the suites folder is
absent, and the test's reason for skipping has the word "suite" in it. The other is a machine that
permits no mount namespace, which nothing that CI installs can change.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent


def skipped_tests(report: Path) -> Iterator[tuple[str, str]]:
    """Yield each skipped test's name and reason."""
    for case in ElementTree.parse(report).iter("testcase"):
        skip = case.find("skipped")
        if skip is not None or case.get("status") == "disabled":
            # pytest gives the reason as an attribute, and GoogleTest prints it.
            message = "" if skip is None else skip.get("message", "")
            yield case.get("name", ""), message + printed_reason(case.findtext("system-out", ""))


def printed_reason(output: str) -> str:
    return output.partition(": Skipped\n")[2].partition("[  SKIPPED ]")[0]


def main() -> int:
    suites = Path(os.environ.get("SLUICE_SUITES") or ROOT.parent / "shared" / "suites")
    unexcused = [
        name
        for report in sys.argv[1:]
        for name, reason in skipped_tests(Path(report))
        if reason != "needs a mount namespace"
        if suites.is_dir() or "suite" not in reason.lower()
    ]
    for name in unexcused:
        print(f"skipped: {name}", file=sys.stderr)
    return 1 if unexcused else 0


if __name__ == "__main__":
    sys.exit(main())
