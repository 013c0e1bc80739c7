# shellcheck shell=bash source=docker/recipe.sh
source "$ICETRIAL_LIB"
# shellcheck source=engines/internal/kit/java/java.sh
source kit/java/java.sh

flink=${ICETRIAL_VERSION%%+*}
iceberg=1.12.0
[[ $ICETRIAL_VERSION != *+* ]] || iceberg=${ICETRIAL_VERSION#*+}
if [[ ! $flink =~ ^([0-9]+\.[0-9]+)\.[0-9]+ ]]; then
  echo "there is no org.apache.flink:flink-clients:$flink: a version looks like 2.1.0 or 2.1.0+1.12.0" >&2
  exit 1
fi

step "fetching Iceberg $iceberg"
fetch_jar "org.apache.iceberg:iceberg-flink-runtime-${BASH_REMATCH[1]}:$iceberg"
fetch_jar "org.apache.iceberg:iceberg-aws-bundle:$iceberg"

step "resolving Flink $flink"
if ! dependency_plugin copy-dependencies --file parts.xml "-Dflink.version=$flink" \
  -DincludeScope=runtime "-DoutputDirectory=$ICETRIAL_PREFIX/lib"; then
  echo "could not install from Maven: org.apache.flink:flink-clients:$flink and its companions" >&2
  exit 1
fi

step "installing Java"
conda_env "$ICETRIAL_PREFIX/jdk" openjdk=21

step "building the adapter"
compile adapter/*.java
