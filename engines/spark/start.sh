# shellcheck shell=bash
set -euo pipefail
# shellcheck source=engines/internal/kit/java/java.sh
source "$ICETRIAL_SOURCE/kit/java/java.sh"

settings=$(<"$ICETRIAL_SETTINGS")
case ${ICETRIAL_CATALOG_TYPE:-rest} in
  rest) client=(type=rest "uri=$ICETRIAL_CATALOG_URI" rest-metrics-reporting-enabled=false) ;;
  hive) client=(type=hive "uri=$ICETRIAL_CATALOG_URI" "warehouse=$ICETRIAL_WAREHOUSE") ;;
  glue) client=(type=glue "glue.endpoint=$ICETRIAL_CATALOG_URI" "warehouse=$ICETRIAL_WAREHOUSE") ;;
  sql)
    client=(type=jdbc "uri=jdbc:$ICETRIAL_CATALOG_URI" "warehouse=$ICETRIAL_WAREHOUSE" jdbc.schema-version=V1
      jdbc.user=icetrial "jdbc.password=$ICETRIAL_CATALOG_PASSWORD")
    ;;
esac
# catalog NAME: the settings that give the catalog that name.
catalog() {
  local class=SparkCatalog
  [[ $1 != spark_catalog ]] || class=SparkSessionCatalog
  echo "spark.sql.catalog.$1=org.apache.iceberg.spark.$class"
  printf "spark.sql.catalog.$1.%s\n" "${client[@]}" io-impl=org.apache.iceberg.aws.s3.S3FileIO \
    "s3.endpoint=$ICETRIAL_S3_ENDPOINT" s3.path-style-access=true
}

# The team's build takes the place of Iceberg's runtime. Its further jars come last, as the class archive needs.
release=("$ICETRIAL_PREFIX"/lib/iceberg-spark-runtime-*.jar)
classes=$(class_path)
[ -z "${ICETRIAL_BUILD:-}" ] || classes=${classes/"${release[0]}"/"$ICETRIAL_BUILD"}
if [ -n "${ICETRIAL_JARS:-}" ]; then
  if LC_ALL=C grep -l '[^/]org/apache/iceberg/spark/SparkCatalog.class' "$ICETRIAL_JARS"/* >&2; then
    echo "that jar holds Iceberg itself, and would never be loaded: give it as build, not under jars" >&2
    exit 1
  fi
  classes+=":$ICETRIAL_JARS/*"
fi

# Our own statements need Iceberg's extension, beside any of the team's.
extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions
own=$(sed -n 's/^spark\.sql\.extensions=//p' <<<"$settings")
if [[ -n $own ]]; then
  [[ $own == *$extensions* ]] && extensions=$own || extensions+=,$own
  # Spark would only warn of one that it cannot find, and go on without it.
  read -ra names <<<"${own//,/ }"
  "$jdk/javap" -J-XX:TieredStopAtLevel=1 -cp "$classes" "${names[@]}" >/dev/null
fi

# More cores run more statements at once. Each keeps its number of tasks, so that results do not depend on the machine.
cores=$(getconf _NPROCESSORS_ONLN)

umask 077
# Of two lines with one key, the later wins. The store's keys come from the environment.
cat >spark.properties <<PROPERTIES
spark.master=local[$((cores > 4 ? cores : 4))]
spark.default.parallelism=4
spark.ui.showConsoleProgress=false
spark.sql.geospatial.enabled=true
spark.sql.adaptive.enabled=false
spark.sql.artifact.isolation.enabled=false
spark.sql.codegen.cache.maxEntries=2000
spark.broadcast.compress=false
spark.broadcast.blockSize=128k
spark.shuffle.compress=false
spark.sql.ui.explainMode=simple
spark.sql.ui.retainedExecutions=10
spark.ui.retainedJobs=10
spark.ui.retainedStages=10
$(for name in iceberg ${ICETRIAL_CATALOG_NAMES:-}; do catalog "$name"; done)
${settings//\\/\\\\}
spark.sql.extensions=$extensions
# These keep other users of the machine out, so the team's settings do not change them.
spark.ui.enabled=false
spark.authenticate=true
spark.driver.host=127.0.0.1
spark.driver.bindAddress=127.0.0.1
spark.connect.grpc.binding.address=$ICETRIAL_HOST
spark.connect.grpc.binding.port=$ICETRIAL_PORT
spark.connect.grpc.interceptor.classes=Guard
PROPERTIES

cat >log4j2.properties <<'PROPERTIES'
rootLogger.level=warn
rootLogger.appenderRef.console.ref=console
appender.console.type=Console
appender.console.name=console
appender.console.layout.type=PatternLayout
appender.console.layout.pattern=%d{HH:mm:ss.SSS} %p %c{1}: %m%n%ex{12}
PROPERTIES

export SPARK_LOCAL_IP=127.0.0.1
# Python functions run here in the server, with the packages and the modules of the team's programs.
[ -z "${ICETRIAL_JOB_PYTHON:-}" ] || export PYSPARK_PYTHON=$ICETRIAL_JOB_PYTHON PYTHONPATH=$ICETRIAL_JOB_PATH
flags=("@$ICETRIAL_SOURCE/jvm.args" -XX:+UseTransparentHugePages)
# A wide table gives long methods, which the JVM would otherwise only interpret.
[ -z "${ICETRIAL_HEAP_MB:-}" ] || flags+=("-Xmx${ICETRIAL_HEAP_MB}m" -XX:-DontCompileHugeMethods)
# So many values repay the optimising compiler, if it keeps to the code that runs for each row.
((${ICETRIAL_VALUES:-0} < 60000000)) || flags+=(-XX:TieredStopAtLevel=4 -XX:Tier4InvocationThreshold=1000000
  -XX:Tier4MinInvocationThreshold=100000 -XX:Tier4CompileThreshold=2000000 -XX:Tier4BackEdgeThreshold=2000000)
# Of two class paths, the later counts.
run_java "${flags[@]}" -cp "$classes" -Dlog4j2.configurationFile=log4j2.properties Launcher spark.properties
