#!/usr/bin/env bash
# Goes from a bare clone to the console, open on a local Kafka.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

if [[ -z ${SLUICE_BINARY:-} ]]; then build release sluice; fi
use_test_env
use_java
PYTHONPATH=$PYTHONPATH:$root/bench exec python tools/demo.py "$@"
