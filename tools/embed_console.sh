#!/usr/bin/env bash
# Builds the console into FOLDER/files.o, unless that is up to date. CMake runs this, with $CXX set.
source "$(dirname "${BASH_SOURCE[0]}")/env.sh"

folder=$1

inputs() {
  find tools/embed_console.sh web/src web/index.html web/*.json web/vite.config.ts \
    -type f ! -name '*.test.ts' ! -name schema.d.ts -print0 | sort -z | xargs -0 sha256sum
}

# Prints the table that src/server/api/console.cpp reads, in assembly.
table() {
  local file
  printf '.section .note.GNU-stack, "", @progbits\n'
  printf '.section .data.rel.ro, "aw"\n.balign 8\n'
  printf '.globl sluice_console_files\nsluice_console_files:\n'
  for file in index.html assets/*; do
    printf '.pushsection .rodata\n1: .asciz "%s"\n2: .incbin "%s"\n3:\n' "$file" "$file"
    if [[ $file =~ \.(js|css|svg)$ ]]; then
      gzip --keep --no-name "$file"
      printf '.incbin "%s.gz"\n' "$file"
    fi
    printf '4:\n.popsection\n.quad 1b, 2b, 3b, 4b\n'
  done
  printf '.quad 0, 0, 0, 0\n'
}

# Taken first, so that a file which changes during the build is built again.
digest=$(inputs | sha256sum)
if [[ -f $folder/files.o ]] && cmp --silent "$folder/digest" - <<<"$digest"; then exit; fi

use_packages
rm -f "$folder/digest"
(cd web && NODE_ENV=production vite build --logLevel warn --outDir "$folder/files" --emptyOutDir)
cd "$folder/files"
table >../files.s
"$CXX" -c ../files.s -o ../files.o
echo "$digest" >../digest
