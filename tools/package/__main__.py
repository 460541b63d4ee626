"""What `./dev package` and `./dev install` run."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from package import PackageError
from package.archives import write_archives
from package.conda import Environment
from package.prefix import install
from package.tree import assemble


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--environment", type=Path, required=True)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("action", choices=["archives", "install"])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    os.umask(0o022)
    try:
        with tempfile.TemporaryDirectory(prefix="sluice-package-") as scratch:
            tree = Path(scratch) / "tree"
            assemble(tree, options.binary, Environment(options.environment))
            if options.action == "install":
                install(tree, options.folder)
                print(options.folder / "bin" / "sluice")
            else:
                print(*write_archives(tree, options.folder), sep="\n")
    except (PackageError, OSError) as error:
        print(f"dev: {error}", file=sys.stderr)
        return 2
    return 0


sys.exit(main())
