#!/usr/bin/env bash
# Builds the targets of fuzz/ and runs them, one after another. See docs/fuzzing.md.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

known=(fuzz/*.cpp)
known=("${known[@]#fuzz/}")
known=("${known[@]%.cpp}")
usage="usage: ./dev fuzz [TARGET...] [--seconds N], with targets from: ${known[*]}"

seconds=300 targets=()
while (($#)); do
  case $1 in
    -h | --help) echo "$usage" && exit ;;
    --seconds)
      [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || die "--seconds takes a whole number above zero"
      seconds=$2
      shift
      ;;
    *)
      [[ -f fuzz/$1.cpp ]] || die "$usage"
      targets+=("$1")
      ;;
  esac
  shift
done
((${#targets[@]})) || targets=("${known[@]}")

# plant TARGET FOLDER makes a file of each of the target's seeds.
plant() {
  local line count=0
  while IFS= read -r line; do
    count=$((count + 1))
    if [[ $line != '# '* ]]; then printf '%b' "$line" >"$2/$count"; fi
  done <"fuzz/seeds/$1.txt"
}

# fuzz TARGET. Earlier findings are run again first, with the corpus.
fuzz() {
  local folder=$state/fuzz/$1 options=()
  rm -rf "$folder/seeds"
  mkdir -p "$folder"/{corpus,findings,seeds}
  plant "$1" "$folder/seeds"
  if [[ -f fuzz/seeds/$1.dict ]]; then options+=("-dict=fuzz/seeds/$1.dict"); fi
  say "fuzzing $1 for $seconds s"
  if UBSAN_OPTIONS=print_stacktrace=1 "build-fuzz/bin/fuzz_$1" "${options[@]}" \
    "-max_total_time=$seconds" -max_len=4096 -timeout=10 -rss_limit_mb=2048 -malloc_limit_mb=512 \
    "-artifact_prefix=$folder/findings/" "$folder"/{corpus,seeds,findings} >"$folder/log" 2>&1; then
    awk -v target="$1" '$2 == "DONE" { edges = $4 }
      $1 == "Done" { print target ": " $2 " runs in " $5 " s, " edges " edges, no finding" }' \
      "$folder/log"
  else
    grep --text --invert-match --extended-regexp '^(#[0-9]|INFO:)|NEW_FUNC' "$folder/log" >&2
    echo "$1: a finding; see ${folder#"$root/"}/log"
    return 1
  fi
}

build fuzz "${targets[@]/#/fuzz_}"
status=0
for target in "${targets[@]}"; do
  fuzz "$target" || status=1
done
exit "$status"
