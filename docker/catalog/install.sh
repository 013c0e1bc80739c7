# shellcheck shell=bash source=docker/recipe.sh
source "$ICETRIAL_LIB"

step "installing Java"
conda_env "$ICETRIAL_PREFIX/env" openjdk=21

step "fetching the REST catalog"
maven --quiet dependency:copy "-Dartifact=org.apache.iceberg:iceberg-open-api:$ICETRIAL_VERSION" \
  "-DoutputDirectory=$ICETRIAL_PREFIX" -Dmdep.stripVersion=true

step "compiling the launcher"
jdk="$ICETRIAL_PREFIX/env/lib/jvm/bin"
"$jdk/javac" -proc:none -cp "$ICETRIAL_PREFIX/iceberg-open-api.jar" -d classes Launcher.java Warmup.java
"$jdk/jar" --create --file "$ICETRIAL_PREFIX/launcher.jar" -C classes .

step "archiving classes for a quick start"
keep_classes "$jdk/java" @jvm.args "-Djava.io.tmpdir=$PWD" \
  -cp "$ICETRIAL_PREFIX/launcher.jar:$ICETRIAL_PREFIX/iceberg-open-api.jar" Warmup
