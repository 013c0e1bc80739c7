# shellcheck shell=bash source=docker/recipe.sh
source "$ICETRIAL_LIB"

step "installing Java"
conda_env "$ICETRIAL_PREFIX/env" openjdk=11

step "resolving the metastore"
# Hive's POMs name other repositories, which are not needed.
maven --quiet --ignore-transitive-repositories dependency:copy-dependencies -DincludeScope=runtime \
  "-Dhive.version=$ICETRIAL_VERSION" "-DoutputDirectory=$ICETRIAL_PREFIX/lib"

step "compiling the launcher"
"$ICETRIAL_PREFIX/env/lib/jvm/bin/javac" -proc:none -nowarn -cp "$ICETRIAL_PREFIX/lib/*" -d "$ICETRIAL_PREFIX/classes" Guard.java Launcher.java
