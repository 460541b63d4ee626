#!/usr/bin/env bash
# Goes from a bare clone to some searches of a local Kafka.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

build release sluice
use_test_env
use_java
PYTHONPATH=$PYTHONPATH:$root/bench exec python tools/demo.py
