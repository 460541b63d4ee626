#!/usr/bin/env bash
# Builds the tarball and the .deb, into dist/ or the folder that is named.
folder=$(realpath --canonicalize-missing -- "${1:-$(dirname "${BASH_SOURCE[0]}")/../dist}")
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

if (($# > 1)) || [[ ${1:-} == -* ]]; then die "usage: ./dev package [FOLDER]"; fi
run_packager archives "$folder"
