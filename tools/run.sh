#!/usr/bin/env bash
# Goes from a bare clone to the console, open on a local Kafka.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

use_runtime() {
  use_test_env
  use_java
}

if [[ -z ${SLUICE_BINARY:-} ]]; then
  use_build_env
  beside use_runtime
  build release sluice
  wait $!
fi
use_runtime
PYTHONPATH=$PYTHONPATH:$root/bench exec python tools/demo.py "$@"
