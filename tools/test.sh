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
  build sanitize unit_tests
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
  use_debian chromium-headless-shell
  run_pytest e2e "$@"
}

# test_quick [LIBRARY...] tests those libraries, or else the ones with uncommitted changes.
test_quick() {
  local chosen libraries files
  use_test_env
  chosen=$(python tools/affected_tests.py "$@")
  { read -ra libraries && read -ra files; } <<<"$chosen"$'\n'
  if ((${#libraries[@]})); then
    build release "${libraries[@]/#/test_}"
    run_ctest release --tests-regex "^($(IFS='|' && echo "${libraries[*]}"))[.]"
  fi
  if ((${#files[@]})); then
    build release sluice
    run_pytest e2e "${files[@]}"
  fi
}

# A failure shows when the tests that need the build repeat it.
build_sanitizers() {
  build tsan
  build sanitize unit_tests
}

test_all() {
  local part
  for part in web unit e2e tsan sanitize; do
    # The Python tests often wait, so the other builds get the time that they leave.
    if [[ $part == e2e ]]; then beside when_idle build_sanitizers >"$state/sanitizers.log" 2>&1; fi
    "test_$part"
  done
}

case ${1:-all} in
  all | unit | sanitize | tsan | web | e2e) "test_${1:-all}" "${@:2}" ;;
  --quick) test_quick "${@:2}" ;;
  *) die "the parts are unit, sanitize, tsan, web and e2e" ;;
esac
