#!/usr/bin/env bash
# Runs every test, or one part. Each part leaves a JUnit report in .dev/reports/.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

reports=$state/reports
mkdir -p "$reports"

# What the test runners are started through.
launcher=()

run_ctest() {
  "${launcher[@]}" ctest --preset "$1" --parallel "$(nproc)" --progress --no-tests=error \
    --timeout 300 --output-junit "$reports/$1.xml" "${@:2}"
}

# run_pytest REPORT ARGS... Each worker starts brokers of its own, so reused ones mean one worker.
run_pytest() {
  local workers=2
  if [[ ${SLUICE_REUSE_KAFKA:-} == 1 ]]; then workers=0; fi
  use_clients
  "${launcher[@]}" python -m pytest "--junit-xml=$reports/$1.xml" \
    "--numprocesses=$workers" --dist=loadfile --no-loadscope-reorder --max-worker-restart=0 "${@:2}"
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

test_tsan() {
  local launcher=()
  build tsan
  # TSan cannot start under the widest address randomization. Some containers forbid turning it off.
  if setarch -R true 2>/dev/null; then launcher=(setarch -R); fi
  run_ctest tsan
  SLUICE_BINARY=$root/build-tsan/bin/sluice \
    run_pytest tsan-e2e -m "not not_under_tsan" tests/e2e/test_proxy_*.py "$@"
}

test_web() {
  in_web vitest run --reporter=default --reporter=junit "--outputFile.junit=$reports/web.xml" "$@"
}

test_e2e() {
  build release
  use_debian chromium
  run_pytest e2e "$@"
}

case ${1:-all} in
  unit | sanitize | tsan | web | e2e) "test_$1" "${@:2}" ;;
  all) for part in web unit sanitize e2e tsan; do "test_$part"; done ;;
  *) die "the parts are unit, sanitize, tsan, web and e2e" ;;
esac
