"""The libraries of src/ are those of the table in docs/architecture.md, and keep to its rules.

Linking catches a call into a higher library, but not the use of its types or inline functions.
"""

import re
from collections import defaultdict

from affected_tests import library_folders
from localkafka import ROOT

SOURCES = ROOT / "src"
FOLDERS = library_folders()
# The library that implements each folder of include/sluice/. The headers beside them are base's.
PUBLIC = {"wire": "protocol", "proxy": "chain"}


def documented():
    """{library: what its row names}, in the table's order."""
    section = (ROOT / "docs/architecture.md").read_text().split("## Layout")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([a-z/]+)` \|.*\|(.*)\|$", section, re.MULTILINE)
    names = {folder: name for name, folder in FOLDERS.items()}
    return {names[folder]: set(re.findall(r"\w+", uses)) for folder, uses in rows}


def library_of(header):
    first, second = header.split("/")[:2]
    if first == "sluice":
        return PUBLIC.get(second, "base")
    owners = [name for name, folder in FOLDERS.items() if header.startswith(f"{folder}/")]
    return owners[0] if owners else header


def includes(folder):
    """(file, header) for each of our own headers that a file below `folder` includes."""
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".h", ".cpp"))
    return [
        (str(path.relative_to(ROOT)), header)
        for path in files
        for header in re.findall(r'^#include "(.+/.+\.h)"', path.read_text(), re.MULTILINE)
    ]


def test_every_source_is_in_a_library():
    files = [str(path.relative_to(SOURCES)) for path in SOURCES.glob("*/**/*.*")]
    assert [file for file in files if library_of(file) not in FOLDERS] == []


def test_the_build_links_what_the_table_says():
    calls = re.findall(
        r"^sluice_library\(([a-z/]+)(?: USES ([a-z ]+))?",
        (SOURCES / "CMakeLists.txt").read_text(),
        re.MULTILINE,
    )
    assert {library_of(f"{folder}/"): set(uses.split()) for folder, uses in calls} == documented()


def test_a_library_includes_only_what_it_may_use():
    reach = {}
    for library, uses in documented().items():
        assert uses <= set(reach), f"{library} uses a library that comes after it"
        reach[library] = {library}.union(*(reach[used] for used in uses))
    strays = [
        (file, header)
        for library, allowed in reach.items()
        for file, header in includes(SOURCES / FOLDERS[library])
        if library_of(header) not in allowed
    ]
    assert strays == []


def test_only_the_kafka_group_knows_how_kafka_is_reached():
    strays = [
        (file, header)
        for file, header in includes(SOURCES)
        if library_of(header) in ("direct", "rdkafka") and not file.startswith("src/kafka/")
    ]
    assert strays == []


def test_no_two_types_in_headers_share_a_name():
    homes = defaultdict(set)
    for path in [*SOURCES.rglob("*.h"), *(ROOT / "include").rglob("*.h")]:
        pattern = r"^(?:class|struct|enum class|using) (\w+)(?: final)? (?:[{:]|= (.*))"
        for name, aliased in re.findall(pattern, path.read_text(), re.MULTILINE):
            homes[name].add(aliased or str(path.relative_to(ROOT)))
    assert len(homes) > 500
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_a_public_header_includes_no_private_one():
    found = includes(ROOT / "include")
    assert found
    assert [(file, header) for file, header in found if not header.startswith("sluice/")] == []
