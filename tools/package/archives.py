"""Writes the tarball and the .deb."""

import gzip
import hashlib
import io
import os
import shutil
import string
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from package import PACKAGING, run
from package.libraries import oldest_glibc
from package.tree import COMPLETIONS, files_in

STAMP = int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())
SETTINGS = "etc/sluice/sluice.yaml"
# Where Debian wants these, from where the tree has them.
DEBIAN_PLACES = {
    "usr/share/zsh/vendor-completions/_sluice": COMPLETIONS["zsh"],
    "usr/lib/systemd/system/sluice-server.service": "share/sluice/systemd/sluice-server.service",
    "usr/lib/systemd/system/sluice-proxy.service": "share/sluice/systemd/sluice-proxy.service",
    "usr/lib/sysusers.d/sluice.conf": "share/sluice/systemd/sysusers.conf",
    "usr/share/doc/sluice/copyright": "share/doc/sluice/NOTICES.md",
    SETTINGS: "share/sluice/sluice.yaml",
}


def tar_gz(folder: Path, name: str) -> bytes:
    """gzip, because every tar and every dpkg reads it."""

    def as_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = "root"
        entry.mtime = STAMP
        return entry

    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.GNU_FORMAT) as tar:
        tar.add(folder, name, filter=as_root)
    return gzip.compress(out.getbuffer(), compresslevel=5, mtime=STAMP)


def ar(members: dict[str, bytes]) -> bytes:
    parts = [b"!<arch>\n"]
    for name, content in members.items():
        header = f"{name:16}{STAMP:<12}{0:<6}{0:<6}{100644:<8}{len(content):<10}`\n"
        parts += [header.encode(), content, b"\n" * (len(content) % 2)]
    return b"".join(parts)


def debian_data(tree: Path, data: Path) -> None:
    shutil.copytree(tree, data / "usr", symlinks=True)
    shutil.rmtree((data / "usr" / COMPLETIONS["zsh"]).parent)
    shutil.rmtree(data / "usr" / "share" / "sluice")
    for place, source in DEBIAN_PLACES.items():
        (data / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(tree / source, data / place)


def debian_control(data: Path, control: Path, version: str) -> None:
    control.mkdir()
    for script in ("postinst", "prerm", "postrm"):
        shutil.copyfile(PACKAGING / "debian" / f"{script}.sh", control / script)
        (control / script).chmod(0o755)
    names = [name for name in files_in(data) if not (data / name).is_symlink()]
    size = sum((data / name).stat().st_size // 1024 + 1 for name in names)
    fields = string.Template((PACKAGING / "debian" / "control").read_text())
    filled = fields.substitute(version=version, size=size, glibc=oldest_glibc(data / "usr"))
    (control / "control").write_text(filled)
    (control / "conffiles").write_text(f"/{SETTINGS}\n")
    with (control / "md5sums").open("w") as sums:
        for name in names:
            digest = hashlib.md5((data / name).read_bytes(), usedforsecurity=False)
            sums.write(f"{digest.hexdigest()}  {name}\n")


def deb(tree: Path, version: str) -> bytes:
    data, control = tree.with_name("data"), tree.with_name("control")
    debian_data(tree, data)
    debian_control(data, control, version)
    parts = {"control.tar.gz": tar_gz(control, "."), "data.tar.gz": tar_gz(data, ".")}
    return ar({"debian-binary": b"2.0\n"} | parts)


def write_archives(tree: Path, folder: Path) -> list[Path]:
    version = run(tree / "bin" / "sluice", "--version").split()[-1]
    stem = f"sluice-{version}-linux-x86_64"
    with ThreadPoolExecutor() as pool:
        archives = {
            folder / f"{stem}.tar.gz": pool.submit(tar_gz, tree, stem),
            folder / f"sluice_{version}_amd64.deb": pool.submit(deb, tree, version),
        }
    contents = {path: archive.result() for path, archive in archives.items()}
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "SHA256SUMS").open("w") as sums:
        for path, content in contents.items():
            path.write_bytes(content)
            sums.write(f"{hashlib.sha256(content).hexdigest()}  {path.name}\n")
    return list(contents)
