#!/usr/bin/env bash
# Builds the release binary, or the named targets.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

build release "${@:-sluice}"
