"""Copies the binary's shared libraries, and cuts their ties to the build environment."""

import os
import re
import shutil
from pathlib import Path

from package import PackageError, run
from package.conda import Environment

GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|util))\.so\.\d")
# Loaded by name at run time: Cyrus SASL's plug-in for Kerberos.
MODULES = ["sasl2/libgssapiv2.so"]
# What the test kit of the CMake package links.
LINKED = ["deflate", "isal", "lz4", "simdutf", "snappy", "zstd"]
# The libraries look for settings, certificates and code under the folder that they were installed
# in. Elsewhere, anyone might own that path. By convention this one never exists, and only root
# could make it.
NOWHERE = b"/nonexistent"


def needed(file: Path) -> list[str]:
    return [n for n in run("patchelf", "--print-needed", file).split() if not GLIBC.fullmatch(n)]


def bundle(binary: Path, folder: Path, environment: Environment) -> list[Path]:
    """Fills `folder` with what `binary` loads, and returns the originals."""
    originals: dict[str, Path] = {}
    waiting = MODULES + needed(binary)
    while waiting:
        name = waiting.pop()
        if name in originals:
            continue
        originals[name] = environment.folder / "lib" / name
        if not originals[name].exists():
            raise PackageError(f"{name} is needed, and is not in the build environment")
        waiting += needed(originals[name])
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(originals[name], folder / name)

    for file in [binary, *(folder / name for name in originals)]:
        run(environment.binutil("strip"), "--strip-debug", file)
        way = os.path.relpath(folder, file.parent)
        # Unlike a RUNPATH, an RPATH comes before whatever $LD_LIBRARY_PATH has for other programs.
        run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{way}".removesuffix("/."), file)
        file.write_bytes(without_prefix(file.read_bytes(), os.fsencode(environment.folder)))
    for stem in LINKED:
        (name,) = (name for name in originals if name.startswith(f"lib{stem}.so."))
        (folder / f"lib{stem}.so").symlink_to(name)
    return list(originals.values())


def without_prefix(content: bytes, prefix: bytes) -> bytes:
    """Rewrites each C string that has the prefix, and pads it so that nothing moves."""

    def rewrite(found: re.Match[bytes]) -> bytes:
        return found[0].replace(prefix, NOWHERE).ljust(len(found[0]), b"\0")

    assert len(prefix) >= len(NOWHERE)
    return re.sub(re.escape(prefix) + rb"[^\0]*", rewrite, content)


def oldest_glibc(tree: Path) -> str:
    """The newest symbol version that anything asks for."""
    files = [tree / "bin" / "sluice", *tree.glob("lib/sluice/**/*.so*")]
    versions = {v for file in files for v in re.findall(rb"\0GLIBC_2\.(\d+)", file.read_bytes())}
    return f"2.{max(map(int, versions))}"
