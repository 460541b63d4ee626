"""The build environment's packages, and which of them a file belongs to."""

import json
from dataclasses import dataclass
from pathlib import Path

from package import PackageError


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    build: str
    license: str
    files: tuple[str, ...]
    # Its description in the package manager's cache, with licence texts that are not installed.
    info: Path


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._owners: dict[str, Package] = {}
        for path in (folder / "conda-meta").glob("*.json"):
            record = json.loads(path.read_text())
            package = Package(
                record["name"],
                record["version"],
                record["build"],
                record.get("license", ""),
                tuple(record["files"]),
                Path(record["extracted_package_dir"]) / "info",
            )
            self._owners |= dict.fromkeys(package.files, package)

    def owner(self, file: Path) -> Package:
        name = file.resolve().relative_to(self.folder.resolve()).as_posix()
        if name not in self._owners:
            raise PackageError(f"{file} belongs to no package, so its licence is unknown")
        return self._owners[name]

    def binutil(self, name: str) -> Path:
        return self.folder / "bin" / f"x86_64-conda-linux-gnu-{name}"
