#!/usr/bin/env bash
# Usage: tidy.sh FILE... -- COMMAND...
# Runs a clang-tidy command on files of one library. Most of a file's cost is in its headers, so they
# are first tried as one text. Only if that has a finding is each checked alone, for its own lines.
set -euo pipefail

files=()
while [[ $1 != -- ]]; do
  files+=("$1")
  shift
done
shift

# The joined text stands in for the first file, and so gets its compile command.
pass_together() {
  local folder status=0
  folder=$(mktemp --directory)
  cat "${files[@]}" >"$folder/joined.cpp"
  printf '{"version":0,"use-external-names":false,"roots":[%s]}' \
    "{\"type\":\"file\",\"name\":\"${files[0]}\",\"external-contents\":\"$folder/joined.cpp\"}" \
    >"$folder/overlay.json"
  "$@" "--vfsoverlay=$folder/overlay.json" "${files[0]}" >/dev/null 2>&1 || status=$?
  rm -r "$folder"
  return "$status"
}

if ((${#files[@]} > 1)) && pass_together "$@"; then exit; fi
status=0
for file in "${files[@]}"; do
  found=$("$@" "$file" 2>&1) || { printf '%s\n' "$found" && status=1; }
done
exit "$status"
