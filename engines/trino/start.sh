# shellcheck shell=bash
set -euo pipefail
# shellcheck source=engines/internal/kit/java/java.sh
source "$ICETRIAL_SOURCE/kit/java/java.sh"

# The team's settings go to both catalogs if they belong to the connector, else to the server.
connector='' server=''
while IFS= read -r line || [ -n "$line" ]; do
  case $line in
    '') ;;
    iceberg.* | hive.* | fs.* | s3.* | parquet.* | orc.*) connector+=$line$'\n' ;;
    *) server+=$line$'\n' ;;
  esac
done <"$ICETRIAL_SETTINGS"

# overlay SETTINGS: the defaults on standard input, then SETTINGS. Trino refuses a repeated key.
overlay() {
  local line
  while IFS= read -r line; do
    [[ $'\n'$1 == *$'\n'"${line%%=*}="* ]] || printf '%s\n' "$line"
  done
  printf '%s' "$1"
}

umask 077
mkdir -p etc/catalog
# The start-up would otherwise list every setting, the team's secrets among them.
printf '%s=WARN\n' io.airlift.bootstrap.Bootstrap io.trino.bootstrap io.trino.event io.trino.server.PluginManager org.apache.iceberg >etc/log.properties
ln -sfn "$ICETRIAL_PREFIX/plugin" plugin

overlay "$server" >etc/config.properties <<PROPERTIES
node.environment=icetrial
node.internal-address=127.0.0.1
node.bind-ip=$ICETRIAL_HOST
http-server.http.port=$ICETRIAL_PORT
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:$ICETRIAL_PORT
plugin.dir=plugin
web-ui.enabled=false
query.max-history=20
query.min-expire-age=30s
query.max-memory-per-node=1GB
task.concurrency=1
internal-communication.http2.enabled=false
PROPERTIES

# Keys come from the environment, through the AWS SDK's own chain.
catalog() {
  cat <<PROPERTIES
connector.name=iceberg
iceberg.catalog.type=rest
iceberg.rest-catalog.uri=$ICETRIAL_CATALOG_URI
iceberg.allowed-extra-properties=*
fs.native-s3.enabled=true
s3.endpoint=$ICETRIAL_S3_ENDPOINT
s3.region=$AWS_REGION
s3.path-style-access=true
PROPERTIES
}
{ catalog && echo iceberg.metadata-cache.enabled=false; } | overlay "$connector" >etc/catalog/iceberg.properties
catalog | overlay "$connector" >etc/catalog/iceberg_cached.properties

export NO_COLOR=1
run_java "@$ICETRIAL_SOURCE/jvm.args" -XX:+UseTransparentHugePages Launcher
