#!/usr/bin/env bash
# Starts or stops a local Schema Registry.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

use_test_env
use_java
exec python -m localregistry "$@"
