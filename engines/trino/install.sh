# shellcheck shell=bash source=docker/recipe.sh
source "$ICETRIAL_LIB"
# shellcheck source=engines/internal/kit/java/java.sh
source kit/java/java.sh

# resolve ARTIFACT DIR: copy a part of Trino, with all that it needs, into DIR.
resolve() {
  dependency_plugin copy-dependencies --file pom.xml "-Dtrino.version=$ICETRIAL_VERSION" "-Dtrino.part=$1" \
    -DincludeScope=runtime -Dmdep.prependGroupId=true "-DoutputDirectory=$ICETRIAL_PREFIX/$2" && return
  echo "could not install from Maven: io.trino:$1:$ICETRIAL_VERSION" >&2
  return 1
}

# plugin NAME CLASS: the published jars lack the descriptor by which Trino finds a plugin.
plugin() {
  resolve "trino-$1" "plugin/$1" || return
  mkdir -p "$1/META-INF/services"
  echo "$2" >"$1/META-INF/services/io.trino.spi.Plugin"
  "$jdk/jar" --create --file "$ICETRIAL_PREFIX/plugin/$1/services.jar" -C "$1" .
}

step "installing Java"
conda_env "$ICETRIAL_PREFIX/jdk" openjdk=25

step "resolving the Trino $ICETRIAL_VERSION server"
resolve trino-main lib
step "resolving the Iceberg connector"
plugin iceberg io.trino.plugin.iceberg.IcebergPlugin
step "resolving the geospatial plugin"
plugin geospatial io.trino.plugin.geospatial.GeoPlugin ||
  echo "going on without it: geometry will not be measured on Trino" >&2

step "archiving classes for a quick start"
compile Launcher.java Warmup.java
archive_classes @jvm.args Warmup "$ICETRIAL_PREFIX/plugin"
