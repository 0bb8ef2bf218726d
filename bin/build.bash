# The part of bin/gyre that only a checkout needs: keeping a distribution built from its sources.
#
#   .build/gyre-XXXXXXXX/  a distribution, never changed once it is published
#   .build/current         the name of the latest one
#   .build/lock            a symbolic link to the id of the process that is building
#
# Maven runs on a copy of the sources, so it shares no target/ directory with the developer's own
# builds. The lock only saves work: two builds at once would not harm each other.
# shellcheck shell=bash disable=SC2154 # bin/gyre sets root and java.

builds=$root/.build

# Sets home to a distribution that is no older than the sources.
find_or_make_build() {
  if ! is_current; then
    (build_under_lock) </dev/null >&2
    read_current
  fi
}

read_current() {
  local name
  [[ -f $builds/current ]] && read -r name <"$builds/current" && home=$builds/$name
}

# Arguments narrow the search for changes. A deleted file shows as a change to its directory.
is_current() {
  read_current && [[ -f $home/started ]] && [[ -z $(
    cd "$root" && list_sources && find "${sources[@]}" -newer "$home/started" "$@" -print
  ) ]]
}

# Sets sources, relative to the working directory.
list_sources() {
  local path
  sources=(pom.xml .mvn conf LICENSE)
  for path in */pom.xml */src/main */src/assembly; do
    [[ $path == bench/src/* || $path == examples/src/* || ! -e $path ]] || sources+=("$path")
  done
}

build_under_lock() {
  mkdir -p "$builds" 2>/dev/null || true
  [[ -w $builds ]] || fail "Cannot build, because $builds is not writable."
  take_lock
  work=$(mktemp -d "$builds/work-XXXXXXXX")
  trap 'rm -rf "$work" "$builds/lock"' EXIT
  touch "$work/started"
  # Another process may have built meanwhile. A file dated in the future is no reason to build, or
  # every command would.
  is_current ! -newer "$work/started" || build
}

take_lock() {
  local holder waited=0 limit=1800
  until ln -s $$ "$builds/lock" 2>/dev/null; do
    if holder=$(readlink "$builds/lock") && ! kill -0 "$holder" 2>/dev/null; then
      rm -f "$builds/lock"
      continue
    fi
    ((waited > 0)) || echo "gyre: Waiting for process $holder to finish building."
    ((++waited < limit)) || fail "Waited $limit s. If nothing is building, delete $builds/lock."
    sleep 1
  done
}

build() {
  local name=gyre-${work##*-} previous=${home:-}
  command -v mvn >/dev/null ||
    fail 'There is no mvn on the PATH. Install Maven, 3.6.3 or later, to build from a checkout.'
  [[ -x ${java%/*}/javac ]] || command -v javac >/dev/null ||
    fail "$java comes without a compiler. Install a JDK, 17 or later, to build from a checkout."

  echo 'gyre: Building. The first build also downloads libraries, which can take a few minutes.'
  cd "$root" || exit
  list_sources
  tar -cf - bin "${sources[@]}" | tar -xmf - -C "$work"
  local skipping=(-Dquick -Dmaven.test.skip -Dtarball.skip)
  if ! (cd "$work" && mvn -B -q "${skipping[@]}" -pl cli -am package >log 2>&1); then
    cat "$work/log"
    fail "The build failed; Maven's reasons are above. It needs Maven 3.6.3 or later and a JDK."
  fi

  mv "$work/cli/target/gyre" "$builds/$name"
  mv "$work/started" "$builds/$name/"
  echo "$name" >"$work/current"
  mv "$work/current" "$builds/current"
  delete_builds_except "$name ${previous##*/}"
}

# A JVM has its build's name on its command line, which keeps that build. The caller also keeps the
# previous one, for a command that has chosen it and has yet to start its JVM.
delete_builds_except() {
  local running path
  running=$(ps -A -ww -o args= 2>/dev/null) || return 0
  for path in "$builds"/gyre-* "$builds"/work-*; do
    [[ $path == "$work" || "$1 $running" == *"${path##*/}"* ]] || rm -rf "$path"
  done
}
