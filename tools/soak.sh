#!/usr/bin/env bash
# Keeps a server and a proxy under mixed load, while their broker and registry restart.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

if [[ -z ${SLUICE_BINARY:-} ]]; then build release sluice; fi
use_test_env
use_java
exec python -m soak "$@"
