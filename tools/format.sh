#!/usr/bin/env bash
# Formats the C++, Python, Go, JavaScript and the console under the given paths, or all of it.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

use_lint_env
sources "$@"
if ((${#cpp[@]})); then clang-format -i "${cpp[@]}"; fi
if ((${#python[@]})); then
  ruff check --quiet --select I --fix "${python[@]}"
  ruff format --quiet "${python[@]}"
fi
if ((${#web[@]})); then in_web prettier --log-level warn --ignore-unknown --write "${web[@]}"; fi
if ((${#node[@]})); then in_web prettier --log-level warn --config .prettierrc.json --write "${node[@]}"; fi
if ((${#go[@]})); then
  use_go
  gofmt -w "${go[@]}"
fi
