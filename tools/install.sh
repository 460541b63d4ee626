#!/usr/bin/env bash
# Builds Sluice, and installs what the tarball holds under PREFIX.
prefix=$(realpath --canonicalize-missing -- "${1:-.}")
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

if (($# != 1)) || [[ -z $1 || $1 == -* ]]; then die "usage: ./dev install PREFIX"; fi
run_packager install "$prefix"
