#!/usr/bin/env bash
# Compares Sluice with other tools on one local Kafka.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

build release sluice sluice_floor sluice_mask_floor
use_test_env
use_java
use_debian kcat
use_debian chromium-headless-shell
# Debian keeps it in a folder that only root has on its PATH.
PATH=$PATH:/usr/sbin
use_debian haproxy
exec python bench/compare.py "$@"
