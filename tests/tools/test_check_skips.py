"""Which skipped tests fail CI."""

import subprocess
import sys

import pytest

from localkafka import ROOT

PASSED = '<testcase name="t"/>'
PYTEST = '<testcase name="t"><skipped message="{}"/></testcase>'
CTEST = (
    '<testcase name="t"><skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/><system-out>'
    "1 test from 1 test suite.\nx.cpp:7: Skipped\n{}\n[  SKIPPED ] t</system-out></testcase>"
)


@pytest.mark.parametrize(
    ("case", "has_suites", "status"),
    [
        (PASSED, True, 0),
        (PYTEST.format("no kcat"), False, 1),
        (PYTEST.format("no suites"), False, 0),
        (PYTEST.format("no suites"), True, 1),
        (PYTEST.format("needs a mount namespace"), True, 0),
        (CTEST.format("no kcat"), False, 1),
        (CTEST.format("no suites"), False, 0),
    ],
)
def test_only_what_cannot_be_installed_excuses_a_skip(tmp_path, case, has_suites, status):
    report = tmp_path / "report.xml"
    report.write_text(f"<testsuite>{case}</testsuite>")
    env = {"SLUICE_SUITES": str(tmp_path if has_suites else tmp_path / "absent")}
    command = [sys.executable, ROOT / "tools" / "check_skips.py", report]
    assert subprocess.run(command, env=env, check=False).returncode == status
