"""Choose the tests for `./dev test --quick`.

Usage: affected_tests.py [LIBRARY...]

With no library, it goes by the files that differ from HEAD. It prints two lines: the libraries
whose unit tests are to run, and the files of end-to-end tests.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The end-to-end tests that most directly use each folder. The longest folder that fits counts.
END_TO_END = {
    "src/access": ["server_permissions", "proxy_roles"],
    "src/app/cli": ["flags", "read_output", "read_ranges", "server_cli"],
    "src/app/config": ["config_check"],
    "src/engine/aggregate": ["fields", "summaries", "summaries_duckdb"],
    "src/engine/filter": ["read_filters", "summaries"],
    "src/engine/index": ["index"],
    "src/engine/indexer": ["index", "server_index"],
    "src/engine/mask": ["mask_canary", "server_masks"],
    "src/engine/output": ["read_output", "select"],
    "src/engine/produce": ["produce"],
    "src/engine/query": ["read_ranges", "server_cli"],
    "src/engine/scan": ["read_ranges", "read_newest", "read_cursors", "latest", "timeline"],
    "src/engine/script": ["script"],
    "src/engine/spill": ["produce", "summaries"],
    "src/formats": ["serdes"],
    "src/formats/export": ["export"],
    "src/formats/registry": ["registry"],
    "src/kafka": ["read_logs", "topics", "groups"],
    "src/net": ["connect"],
    "src/net/http": ["server_http"],
    "src/proxy": ["proxy_protocol"],
    "src/proxy/policies": [
        "proxy_log",
        "proxy_masks",
        "proxy_validate",
        "proxy_validate_answers",
        "proxy_views",
        "proxy_views_faults",
    ],
    "src/server/api": ["server_reads", "server_produce", "server_summaries"],
    "src/server/api/mcp": ["mcp"],
    "src/server/store": ["server_users", "release_0_1"],
    "web": ["console_table", "console_toolbar"],
    "web/src/topics": ["console_pages", "console_timeline"],
}


def library_folders() -> dict[str, str]:
    """Each library's folder under src/, by the library's name."""
    lines = (ROOT / "src/CMakeLists.txt").read_text().splitlines()
    calls = [line for line in lines if line.startswith("sluice_library(")]
    folders = [call.partition("(")[2].split()[0] for call in calls]
    return {Path(folder.removesuffix("/core")).name: folder for folder in folders}


def changed_files() -> list[str]:
    commands = (["diff", "--name-only", "HEAD"], ["ls-files", "--others", "--exclude-standard"])
    outputs = [subprocess.check_output(["git", *each], cwd=ROOT, text=True) for each in commands]
    return "".join(outputs).splitlines()


def affected(files: list[str]) -> tuple[list[str], list[str]]:
    """The libraries with unit tests to run, and the files of end-to-end tests."""
    libraries = [
        name
        for name, folder in library_folders().items()
        if (ROOT / "tests" / folder).is_dir()
        if any(file.startswith((f"src/{folder}/", f"tests/{folder}/")) for file in files)
    ]
    tests = {file for file in files if file.startswith("tests/e2e/test_")}
    for file in files:
        fitting = [folder for folder in END_TO_END if file.startswith(f"{folder}/")]
        names = END_TO_END[max(fitting, key=len)] if fitting else []
        tests.update(f"tests/e2e/test_{name}.py" for name in names)
    return libraries, sorted(test for test in tests if (ROOT / test).exists())


def main() -> int:
    folders, names = library_folders(), sys.argv[1:]
    if unknown := [name for name in names if name not in folders]:
        print(f"dev: no library {unknown[0]}; they are {', '.join(folders)}", file=sys.stderr)
        return 2
    libraries, tests = affected([f"src/{folders[name]}/" for name in names] or changed_files())
    if not libraries and not tests:
        print("dev: no quick tests cover what has changed; name a library", file=sys.stderr)
        return 2
    print(*libraries)
    print(*tests)
    return 0


if __name__ == "__main__":
    sys.exit(main())
