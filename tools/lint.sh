#!/usr/bin/env bash
# Checks the C++, Python and shell under the given paths, or all of it.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

failed=()

check() {
  say "$1"
  "$@" || failed+=("$1")
}

# Each file's findings are printed together.
tidy() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" \
    bash -c 'found=$(clang-tidy "$@" 2>&1) || { printf "%s\n" "$found"; exit 1; }' tidy \
    -p build-lint --quiet --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option \
    "--extra-arg=--sysroot=$envs/build-env/x86_64-conda-linux-gnu/sysroot"
}

use_lint_env
sources "$@"

units=() typed=()
for file in "${cpp[@]}"; do
  if [[ $file == *.cpp ]]; then units+=("$file"); fi
done
for file in "${python[@]}"; do
  if [[ $file == tools/* || $file == bench/* ]]; then typed+=("$file"); fi
done

if ((${#shell[@]})); then check shellcheck --external-sources --source-path=tools "${shell[@]}"; fi
if ((${#python[@]})); then
  check ruff check --quiet "${python[@]}"
  check ruff format --quiet --diff "${python[@]}"
fi
if ((${#typed[@]})); then
  (use_test_env)
  check mypy --python-executable "$envs/test-env/bin/python" "${typed[@]}"
fi
if ((${#cpp[@]})); then check clang-format --dry-run --Werror "${cpp[@]}"; fi
if ((${#units[@]})); then
  # This writes the compile commands and the generated headers.
  configure lint
  check tidy "${units[@]}"
fi

if ((${#failed[@]})); then
  say "failed: ${failed[*]}"
  exit 1
fi
