"""Installs among other programs' files."""

import shutil
from pathlib import Path

from package.tree import MANIFEST, files_in


def install(tree: Path, prefix: Path) -> None:
    manifest = prefix / MANIFEST
    earlier = manifest.read_text().splitlines() if manifest.exists() else []
    # The program comes last, once its libraries are there.
    names = sorted(files_in(tree), key=lambda name: name.startswith("bin/"))
    for name in names:
        target = prefix / name
        target.parent.mkdir(parents=True, exist_ok=True)
        # Writing over a file would crash a process that has it mapped.
        part = target.with_name(f".{target.name}.part")
        part.unlink(missing_ok=True)
        shutil.copy(tree / name, part, follow_symlinks=False)
        part.replace(target)
    for name in set(earlier) - set(names):
        if not Path(name).is_absolute() and ".." not in Path(name).parts:
            (prefix / name).unlink(missing_ok=True)
