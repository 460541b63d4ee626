#!/usr/bin/env bash
# Checks the C++, Python, shell, Go, JavaScript and TypeScript under the given paths, or all of it.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

failed=()

check() {
  local name=$1
  if [[ $name == in_web ]]; then name=$2; fi
  say "$name"
  "$@" || failed+=("$name")
}

# A precompiled header only fits files that are parsed with the same options.
clang_options=(-O2 -pthread -Wno-error -Wno-unknown-warning-option
  "--sysroot=$envs/build-env/x86_64-conda-linux-gnu/sysroot")
standard_headers=(algorithm array atomic charconv chrono cmath condition_variable deque expected
  filesystem format fstream functional future list map memory mutex optional random ranges set span
  string thread variant vector)

# precompile PCH HEADER... Parsing these would be two thirds of clang-tidy's work on each file.
precompile() (
  local pch=$1 source=${1%.pch}.h
  flock 9
  if [[ $pch -nt tools/lint.sh && $pch -nt $envs/build-env/.installed &&
    $pch -nt $envs/lint-env/.installed ]]; then return; fi
  printf '#include <%s>\n' "${@:2}" >"$source"
  clang-22 --driver-mode=g++ --no-default-config --target=x86_64-conda-linux-gnu \
    "--gcc-toolchain=$envs/build-env" -isystem "$envs/build-env/include" -std=gnu++23 -DNDEBUG \
    "${clang_options[@]}" -fpch-instantiate-templates -x c++-header "$source" -o "$pch"
) 9>"$1.lock"

# batches FILE... prints a line for each batch, of up to 20 files that can be compiled as one.
batches() {
  local file library last='' count=0 gap=''
  for file in "$@"; do
    library=$file
    if [[ $file =~ ^(src/[a-z]+(/[a-z]+)?)/ || $file =~ ^(tests/[a-z]+(/[a-z]+)?)/.*_test\.cpp$ ]]; then
      library=${BASH_REMATCH[1]}
    fi
    # Highway includes this file again for each instruction set.
    if [[ $file == src/base/text/probe_scanner.cpp ]]; then library=$file; fi
    if [[ $library == "$last" ]] && ((count++ < 20)); then gap=' '; else count=1; fi
    printf '%s%s' "$gap" "$file"
    last=$library gap=$'\n'
  done
}

# tidy FILE... Each file's findings are printed together.
tidy() {
  precompile "$root/build-lint/plain.pch" "${standard_headers[@]}" || return
  precompile "$root/build-lint/tests.pch" "${standard_headers[@]}" gmock/gmock.h || return
  # shellcheck disable=SC2016 # The inner shell expands these.
  batches "$@" | with_huge_pages xargs -d '\n' -I {} -P "$(nproc)" bash -c '
    if [[ $0 == *_test.cpp ]]; then pch=tests; else pch=plain; fi
    tools/tidy.sh $0 -- "$@" "--extra-arg=$PWD/build-lint/$pch.pch"' {} \
    clang-tidy -p build-lint --quiet "${clang_options[@]/#/--extra-arg=}" --extra-arg=-include-pch
}

# go_format FILE... Older versions of gofmt succeed whatever they find.
go_format() { ! gofmt -d "$@" 2>&1 | grep ''; }

use_lint_env
sources "$@"

units=() typed=() scripts=()
for file in "${cpp[@]}"; do
  if [[ $file == *.cpp ]]; then units+=("$file"); fi
done
for file in "${python[@]}"; do
  if [[ $file == tools/* || $file == bench/* ]]; then typed+=("$file"); fi
done
for file in "${web[@]}"; do
  if [[ $file =~ \.(js|ts|tsx)$ ]]; then scripts+=("$file"); fi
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
if ((${#web[@]})); then check in_web prettier --log-level warn --ignore-unknown --check "${web[@]}"; fi
if ((${#scripts[@]})); then
  in_web npm run --silent types >/dev/null
  check in_web tsc
  check in_web eslint --max-warnings 0 "${scripts[@]}"
fi
for file in "${node[@]}"; do
  check in_web prettier --log-level warn --config .prettierrc.json --check "$file"
  # ESLint passes over a file outside its folder.
  check in_web eslint --max-warnings 0 --stdin --stdin-filename "${file##*/}" <"web/$file"
done
if ((${#go[@]})); then
  use_go
  check go_format "${go[@]}"
  check go vet -C tests/clients/go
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
