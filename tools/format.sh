#!/usr/bin/env bash
# Formats the C++ and Python under the given paths, or all of it.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

use_lint_env
sources "$@"
if ((${#cpp[@]})); then clang-format -i "${cpp[@]}"; fi
if ((${#python[@]})); then
  ruff check --quiet --select I --fix "${python[@]}"
  ruff format --quiet "${python[@]}"
fi
