#!/usr/bin/env bash
# Compares Sluice with other tools on one local Kafka.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

build release sluice sluice_floor
use_test_env
use_java
use_debian kcat
use_debian chromium
exec python bench/compare.py "$@"
