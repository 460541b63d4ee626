#!/usr/bin/env bash
# Runs every test, or one part. Each part leaves a JUnit report in .dev/reports/.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

reports=$state/reports
mkdir -p "$reports"

run_ctest() {
  ctest --preset "$1" --parallel "$(nproc)" --progress --no-tests=error --timeout 300 \
    --output-junit "$reports/$1.xml" "${@:2}"
}

test_unit() {
  build release
  run_ctest release "$@"
}

test_sanitize() {
  local programs
  configure sanitize
  mapfile -t programs < <(ninja -C build-sanitize -t targets all | grep -oP '^test_\w+(?=: phony)')
  build sanitize "${programs[@]}"
  run_ctest sanitize "$@"
}

test_web() {
  in_web vitest run --reporter=default --reporter=junit "--outputFile.junit=$reports/web.xml" "$@"
}

test_e2e() {
  build release
  use_test_env
  use_java
  use_debian kcat
  use_debian chromium
  python -m pytest "--junit-xml=$reports/e2e.xml" "$@"
}

case ${1:-all} in
  unit | sanitize | web | e2e) "test_$1" "${@:2}" ;;
  all) for part in web unit sanitize e2e; do "test_$part"; done ;;
  *) die "the parts are unit, sanitize, web and e2e" ;;
esac
