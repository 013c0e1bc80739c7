# shellcheck shell=bash
# What the recipes of engines on the JVM share. An install holds a JDK in jdk/,
# every jar of the class path in lib/, and classes.jsa if that could be made.

jdk="$ICETRIAL_PREFIX/jdk/lib/jvm/bin"

# class_path: lib/ in a fixed order, which the class archive depends on.
class_path() (
  LC_ALL=C
  IFS=:
  jars=("$ICETRIAL_PREFIX"/lib/*.jar)
  printf '%s' "${jars[*]}"
)

# compile SOURCE...: build our own classes, and this kit's, into lib/.
compile() {
  mkdir -p classes
  "$jdk/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -proc:none -nowarn -cp "$(class_path)" -d classes kit/java/*.java "$@"
  "$jdk/jar" --create --file "$ICETRIAL_PREFIX/lib/icetrial.jar" -C classes .
}

# dependency_plugin GOAL ARGS...: run a goal of Maven's dependency plugin.
dependency_plugin() {
  maven --quiet "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:$1" "${@:2}"
}

# fetch_jar GROUP:ARTIFACT:VERSION: put one jar, without its dependencies, in lib/.
fetch_jar() {
  dependency_plugin copy "-Dartifact=$1" "-DoutputDirectory=$ICETRIAL_PREFIX/lib" && return
  echo "could not install from Maven: $1" >&2
  return 1
}

# archive_classes JAVA-ARGS...: make the class archive that run_java starts from.
archive_classes() {
  keep_classes "$jdk/java" -cp "$(class_path)" "$@"
}

# run_java JAVA-ARGS...: become the engine.
run_java() {
  mkdir -p tmp
  exec "$jdk/java" "-XX:SharedArchiveFile=$ICETRIAL_PREFIX/classes.jsa" "-Djava.io.tmpdir=$PWD/tmp" -cp "$(class_path)" "$@"
}
