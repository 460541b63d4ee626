"""The layers of src/ are those of the table in docs/architecture.md.

Linking catches a call into a higher layer, but not the use of its types or inline functions.
"""

import re

from localkafka import ROOT

SOURCES = ROOT / "src"
# The layer that implements each folder of include/sluice/. The headers beside them are base's.
PUBLIC = {"wire": "wire", "proxy": "chain"}


def documented():
    """{layer: what its row names}, in the table's order."""
    section = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`.*?`) \|.*\|(.*)\|$", section, re.MULTILINE)
    return {
        layer: set(re.findall(r"\w+", uses))
        for layers, uses in rows
        for layer in re.findall(r"\w+", layers)
    }


def layer_of(header):
    first, second = header.split("/")[:2]
    return PUBLIC.get(second, "base") if first == "sluice" else first


def includes(folder):
    """(file, header) for each of our own headers that a file below `folder` includes."""
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".h", ".cpp"))
    return [
        (str(path.relative_to(ROOT)), header)
        for path in files
        for header in re.findall(r'^#include "(.+/.+)"', path.read_text(), re.MULTILINE)
    ]


def test_the_table_has_every_folder():
    assert set(documented()) == {path.name for path in SOURCES.iterdir() if path.is_dir()}


def test_the_build_links_what_the_table_says():
    calls = re.findall(
        r"^sluice_layer\((\w+)(?: USES ([a-z ]+))?",
        (SOURCES / "CMakeLists.txt").read_text(),
        re.MULTILINE,
    )
    assert {layer: set(uses.split()) for layer, uses in calls} == documented()


def test_a_layer_includes_only_what_it_may_use():
    reach = {}
    for layer, uses in documented().items():
        assert uses <= set(reach), f"{layer} uses a layer that comes after it"
        reach[layer] = {layer}.union(*(reach[used] for used in uses))
    strays = [
        (file, header)
        for layer, allowed in reach.items()
        for file, header in includes(SOURCES / layer)
        if layer_of(header) not in allowed
    ]
    assert strays == []


def test_a_public_header_includes_no_private_one():
    found = includes(ROOT / "include")
    assert found
    assert [(file, header) for file, header in found if not header.startswith("sluice/")] == []
