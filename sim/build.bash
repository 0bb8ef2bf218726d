# Sourced by the scripts beside it. Compiles the simulation if a source is newer than the last
# build, and sets root, java_bin, classpath and simulate.

root=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
java_bin=${JAVA_HOME:+$JAVA_HOME/bin/}
built=$root/broker/target/simulation.classpath

if [[ ! -f $built || -n $(
  cd "$root" && find pom.xml {ring,protocol,client-core,zookeeper,broker}/{pom.xml,src} \
    -newer "$built" -print
) ]]; then
  echo 'Building the simulation.' >&2
  (cd "$root" && mvn -B -q -Dquick -pl broker -am test-compile dependency:build-classpath \
    -Dmdep.outputFile=target/simulation.classpath) >&2
  touch "$built"
fi
# shellcheck disable=SC2034 # For the scripts that source this.
classpath=$root/broker/target/test-classes:$root/broker/target/classes:$(<"$built")

# Takes a class path, and the arguments of sim/run.
simulate() {
  "${java_bin}java" -XX:+UseParallelGC -Xmn256m -Xmx1g -cp "$1" \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
    dev.gyre.broker.simulation.Seeds "${@:2}"
}
