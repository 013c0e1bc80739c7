# shellcheck shell=bash source=docker/recipe.sh
source "$ICETRIAL_LIB"

step "installing Java"
conda_env "$ICETRIAL_PREFIX/env" openjdk=21

step "fetching the REST catalog"
maven --quiet dependency:copy "-Dartifact=org.apache.iceberg:iceberg-open-api:$ICETRIAL_VERSION" \
  "-DoutputDirectory=$ICETRIAL_PREFIX" -Dmdep.stripVersion=true

step "compiling the launcher"
"$ICETRIAL_PREFIX/env/lib/jvm/bin/javac" -proc:none -cp "$ICETRIAL_PREFIX/iceberg-open-api.jar" -d "$ICETRIAL_PREFIX/classes" Launcher.java
