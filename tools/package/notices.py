"""The licences of everything that is shipped, linked in or embedded."""

import json
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from package import PACKAGING, ROOT, PackageError
from package.conda import Environment, Package

LICENSE_NAME = re.compile(r"licen[cs]e|copying|notice|runtime\.library", re.IGNORECASE)
# Texts in packaging/licenses/ that a package only refers to.
SUPPLEMENTS = {
    "libgcc": "GPL-3.0.txt",
    "libstdcxx": "GPL-3.0.txt",
    "libpsl": "MPL-2.0.txt",  # For the Public Suffix List inside it.
    "libsqlite": "blessing.txt",
    "msgpack-cxx": "BSL-1.0.txt",
}
# Build tools that put helpers of their own into the console's scripts.
BUNDLERS = ["node_modules/vite", "node_modules/rolldown"]

INTRODUCTION = """# Third-party notices

Sluice's own licence is in `LICENSE`. The shared libraries in `lib/sluice/` are conda-forge's
builds, without debugging data and with their built-in paths changed. conda-forge's recipe for each
version and build names its source. Any of them may be replaced by a compatible build.

| Component | Version | Licence | Shipped as | Texts |
|---|---|---|---|---|
"""


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    license: str
    form: str
    texts: list[Path]


def from_conda(package: Package, form: str, environment: Environment) -> Component:
    if not package.info.is_dir():
        raise PackageError(
            f"the licence of {package.name} was in {package.info}, which is gone; "
            f"delete {environment.folder} to have it fetched again"
        )
    texts = [path for path in sorted(package.info.glob("licenses/**/*")) if path.is_file()]
    for name in package.files:
        if name.startswith("share/") and LICENSE_NAME.match(Path(name).name):
            texts.append(environment.folder / name)
    if package.name in SUPPLEMENTS:
        texts.append(PACKAGING / "licenses" / SUPPLEMENTS[package.name])
    version = f"{package.version} ({package.build})"
    return Component(package.name, version, package.license, form, texts)


def included_headers(environment: Environment) -> list[Path]:
    """Header-only and static libraries show only here."""
    sources = [*ROOT.glob("src/**/*.cpp"), *ROOT.glob("src/**/*.h"), *ROOT.glob("include/**/*.h")]
    names = {n for file in sources for n in re.findall(r"#include <(.+?)>", file.read_text())}
    headers = (environment.folder / "include" / name for name in names)
    return [header for header in headers if header.is_file()]


def native_components(libraries: Iterable[Path], environment: Environment) -> list[Component]:
    forms = {
        environment.owner(header): "In the program" for header in included_headers(environment)
    }
    forms |= {environment.owner(library): "Shared library" for library in libraries}
    return [from_conda(package, form, environment) for package, form in forms.items()]


def console_components(web: Path) -> list[Component]:
    """All that the console depends on, though the bundler leaves some of it out."""
    components = []
    for place, entry in json.loads((web / "package-lock.json").read_text())["packages"].items():
        if place in BUNDLERS or (place and not entry.get("dev")):
            files = sorted((web / place).iterdir())
            texts = [file for file in files if LICENSE_NAME.search(file.name) and file.is_file()]
            name = place.removeprefix("node_modules/")
            terms = entry.get("license", "")
            components.append(Component(name, entry["version"], terms, "In the console", texts))
    return components


def all_components(libraries: Iterable[Path], environment: Environment) -> list[Component]:
    heading = (ROOT / "src/kafka/protocol/messages.txt").read_text().partition("\n")[0]
    (version,) = re.findall(r"kafka-clients-(\S+)\.jar", heading)
    form = "Message definitions in the program"
    kafka = Component("apache-kafka", version, "Apache-2.0", form, [ROOT / "LICENSE"])
    return [kafka, *native_components(libraries, environment), *console_components(ROOT / "web")]


def write_notices(components: Iterable[Component], folder: Path) -> None:
    rows = []
    for part in sorted(components, key=lambda part: (part.form, part.name)):
        if not any(text.read_bytes().strip() for text in part.texts):
            raise PackageError(f"{part.name} is shipped, and has no licence text")
        place = f"licenses/{part.name}"
        (folder / place).mkdir(parents=True)
        for content, text in {text.read_bytes(): text for text in part.texts}.items():
            copy = folder / place / text.name
            with copy.open("ab") as out:  # Two texts may have one name.
                out.write(content)
        rows.append(
            f"| {part.name} | {part.version} | {part.license} | {part.form} | `{place}` |\n"
        )
    (folder / "NOTICES.md").write_text(INTRODUCTION + "".join(rows))
    shutil.copyfile(ROOT / "LICENSE", folder / "LICENSE")
