# shellcheck shell=bash
# Sourced by every ./dev command. Each use_* function installs something when it is missing or its
# list has changed, and then makes it available to the caller.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
state=$root/.dev
cd "$root"

# conda-forge's GCC cannot link when its own path has a space or the like in it.
envs=$state
if [[ $root == *[^[:alnum:]/._+@-]* ]]; then
  envs=${XDG_CACHE_HOME:-$HOME/.cache}/sluice/$(sha256sum <<<"$root" | head -c 12)
fi

micromamba_release=2.9.0-0
micromamba_releases=${SLUICE_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download}

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 2
}

have() { command -v "$1" >/dev/null; }

download() {
  if have curl; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  elif have wget; then
    wget --quiet --output-document "$2" "$1"
  else
    die "downloading micromamba needs curl or wget"
  fi || die "could not download $1"
}

download_micromamba() {
  local target=$1 url=$micromamba_releases/$micromamba_release/micromamba-linux-64 published actual
  say "downloading micromamba $micromamba_release"
  mkdir -p "$(dirname "$target")"
  download "$url.sha256" "$target.sha256"
  download "$url" "$target.part"
  published=$(head -c 64 "$target.sha256")
  actual=$(sha256sum <"$target.part" | head -c 64)
  if [[ $actual != "$published" ]]; then
    rm "$target.part"
    die "the micromamba download does not match its published checksum"
  fi
  chmod +x "$target.part"
  mv "$target.part" "$target"
}

# Sets $conda to the package manager.
find_conda() {
  for conda in micromamba mamba conda; do
    if have "$conda"; then return; fi
  done
  conda=$state/bin/micromamba
  export MAMBA_ROOT_PREFIX=$envs/mamba
  [[ -x $conda ]] || download_micromamba "$conda"
}

# install_env FOLDER LIST. An existing environment is changed in place.
install_env() {
  local conda verb=create
  [[ $(uname -sm) == "Linux x86_64" ]] || die "the environments are for Linux on x86-64"
  find_conda
  if [[ $conda == *micromamba ]]; then
    if [[ -d $1/conda-meta ]]; then verb=install; else rm -rf "$1"; fi
    "$conda" "$verb" --yes --quiet --prefix "$1" --file "$2"
  else
    if [[ -d $1/conda-meta ]]; then verb=update; else rm -rf "$1"; fi
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env "$verb" --quiet --prefix "$1" --file "$2"
  fi
}

# install_jars FOLDER POM. The old jars stay until the new ones are complete.
install_jars() {
  rm -rf "$1.part"
  mvn --batch-mode --quiet --file "$2" dependency:copy-dependencies \
    -DincludeScope=runtime "-DoutputDirectory=$1.part"
  rm -rf "$1"
  mv "$1.part" "$1"
}

# install_archive FOLDER POM unpacks the archive that the POM lists.
install_archive() {
  install_jars "$1" "$2"
  tar --extract --file "$1"/*.tar.gz --directory "$1"
  rm "$1"/*.tar.gz
}

# install_packages FOLDER LOCK_FILE
install_packages() {
  (cd "$(dirname "$2")" && npm ci --loglevel=error)
}

# provide FOLDER LIST INSTALLER. The folder keeps a copy of the list that it was made from.
provide() {
  local folder=$1 list=$root/$2 installer=$3
  mkdir -p "$(dirname "$folder")"
  (
    flock 9
    if ! cmp --silent "$list" "$folder/.installed"; then
      say "installing $2 into ${folder#"$root/"}"
      "$installer" "$folder" "$list" >&2 9>&-
      cp "$list" "$folder/.installed"
    fi
  ) 9>"$folder.lock"
}

use_build_env() {
  local env=$envs/build-env
  provide "$env" environment.yml install_env
  export PATH=$env/bin:$PATH CXX=$env/bin/x86_64-conda-linux-gnu-g++
  export CMAKE_PREFIX_PATH=$env PKG_CONFIG_PATH=$env/lib/pkgconfig
}

use_lint_env() {
  provide "$envs/lint-env" tools/lint-env.yml install_env
  export PATH=$envs/lint-env/bin:$PATH
}

use_test_env() {
  provide "$envs/test-env" tools/test-env.yml install_env
  export PATH=$envs/test-env/bin:$PATH PYTHONPATH=$root/tools PYTHONNOUSERSITE=1
}

# The console's packages and their programs. This needs Node.js, as the build environment has.
use_packages() {
  provide "$root/web/node_modules" web/package-lock.json install_packages
  export PATH=$root/web/node_modules/.bin:$PATH
}

# Kafka needs Java 17, and the tests compile their Java peers.
have_jdk() {
  have mvn && have keytool && have javac &&
    [[ $(javac -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17))
}

use_java() {
  if ! have_jdk; then
    provide "$envs/java-env" tools/java-env.yml install_env
    export JAVA_HOME=$envs/java-env/lib/jvm
    export PATH=$JAVA_HOME/bin:$envs/java-env/bin:$PATH
  fi
  provide "$state/jars" tools/pom.xml install_jars
  provide "$state/apicurio" tools/registry-pom.xml install_archive
}

# use_debian PROGRAM, for what conda-forge lacks. Only root can install it.
use_debian() {
  if have "$1" || ((EUID != 0)) || ! have apt-get; then return; fi
  say "installing $1 from Debian"
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$1" >&2
}

use_go() {
  provide "$envs/go-env" tools/go-env.yml install_env
  export PATH=$envs/go-env/bin:$PATH GOTOOLCHAIN=local
}

# install_kafkajs FOLDER LOCK_FILE
install_kafkajs() {
  mkdir -p "$1"
  cp "$(dirname "$2")"/{package.json,package-lock.json,.npmrc} "$1"
  install_packages "$1" "$1/package-lock.json"
}

# install_classes FOLDER SOURCE
install_classes() {
  javac -proc:none -Xlint:all,-path -Werror -cp "$state/jars/*" -d "$1" "$2"
}

# The programs of tests/clients/, and what else tests/e2e/harness/clients.py runs.
use_clients() {
  use_test_env
  use_java
  use_go
  use_debian kcat
  use_debian strace
  provide "$state/clients/java" tests/clients/java/Client.java install_classes
  provide "$state/clients/kafkajs" tests/clients/kafkajs/package-lock.json install_kafkajs
  cp tests/clients/kafkajs/client.js "$state/clients/kafkajs"
  go build -C tests/clients/go -buildvcs=false -o "$state/clients/go-client"
}

# configure PRESET. CMake's output shows only when it fails.
configure() {
  local output options=() env=$envs/build-env
  use_build_env
  # Clang builds with sanitizers much sooner than GCC. It takes the build environment's standard
  # library, which the other libraries there use.
  if [[ $1 =~ ^(sanitize|tsan|fuzz)$ ]]; then
    provide "$envs/clang-env" tools/clang-env.yml install_env
    options=("-DCMAKE_CXX_COMPILER=$envs/clang-env/bin/clang++"
      "-DCMAKE_EXE_LINKER_FLAGS=-L$env/lib -Wl,-rpath,$env/lib"
      "-DCMAKE_CXX_FLAGS=--no-default-config --target=x86_64-conda-linux-gnu --gcc-toolchain=$env \
        --sysroot=$env/x86_64-conda-linux-gnu/sysroot -isystem $env/include -fclang-abi-compat=17 -w")
  fi
  output=$(cmake --preset "$1" "${options[@]}" 2>&1) || die "$output"
}

# with_huge_pages COMMAND... A compiler touches much memory, and runs faster with fewer page faults.
with_huge_pages() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

# build PRESET [TARGET...]. A second build of the same preset waits for the first.
build() {
  use_build_env
  (
    flock 9
    configure "$1"
    with_huge_pages cmake --build --preset "$1" --parallel "$(nproc)" -- "${@:2}" >&2 9>&-
  ) 9>"$state/build-$1.lock"
}

end_jobs() {
  local job
  for job in $(jobs -pr); do kill -- "-$job" 2>/dev/null || true; done
}

# beside COMMAND... runs it in the background, until it ends or this script does. Its id is in $!.
# Job control gives it a process group, which can be ended whole.
beside() {
  set -m
  "$@" </dev/null &
  set +m
  trap end_jobs EXIT
}

# when_idle COMMAND... gives it only the processor time that nothing else wants.
when_idle() (
  chrt --idle --pid 0 "$BASHPID" || renice 19 "$BASHPID"
  "$@"
)

# run_packager ACTION FOLDER builds, unless $SLUICE_BINARY stands in for that, and runs tools/package.
run_packager() {
  # Better said now than after the build.
  if ! mkdir -p "$2" || [[ ! -w $2 ]]; then die "cannot write to $2"; fi
  if [[ -z ${SLUICE_BINARY:-} ]]; then build release sluice; fi
  use_build_env
  use_packages
  provide "$envs/package-env" tools/package-env.yml install_env
  PATH=$PATH:$envs/package-env/bin PYTHONPATH=$root/tools python -s -m package \
    --environment "$envs/build-env" --binary "${SLUICE_BINARY:-build/bin/sluice}" "$@"
}

# in_web COMMAND... runs it in web/, with Node.js and the console's packages.
in_web() (
  use_build_env
  use_packages
  cd web && "$@"
)

# sources [PATH...] sorts the project's files under the paths into $cpp, $python, $shell, $go,
# $web and $node. The names in the last two are relative to web/, where their tools run.
sources() {
  local file
  for file in "$@"; do
    [[ -e $file ]] || die "no such file: $file"
  done
  cpp=() python=() shell=() go=() web=() node=()
  while IFS= read -r -d '' file; do
    [[ -f $file ]] || continue
    case $file in
      web/*) web+=("${file#web/}") ;;
      *.cpp | *.h) cpp+=("$file") ;;
      *.go) go+=("$file") ;;
      tests/clients/*.js) node+=("../$file") ;;
      *.py) python+=("$file") ;;
      *.sh | dev | .ci/run) shell+=("$file") ;;
    esac
  done < <(git ls-files -z --cached --others --exclude-standard -- "$@")
  wait $! || die "listing the sources needs a git checkout"
}
